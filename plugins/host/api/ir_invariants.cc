#include "plugins/host/api/ir_invariants.h"

#include <absl/strings/str_cat.h>

#include "support/error.h"

namespace hlod {
namespace {

[[noreturn]] void malformed(const Instruction& instruction, const std::string& fault) {
  throw Error("made a '" + std::string(name_of(instruction.opcode)) + "' " + fault);
}

void check_callee_count(const Instruction& instruction) {
  size_t least = instruction.opcode == Opcode::kConditional ? 1 : 0, most = 0;
  for (const AttributeRule& rule : info(instruction.opcode).attributes) {
    if (!names_callees(rule.key)) continue;
    if (lists_callees(rule.key)) {
      most = UINT32_MAX;
    }
    least += rule.required ? 1 : 0;
    ++most;
  }
  const size_t count = instruction.callees.size();
  if (count < least || count > most) {
    malformed(instruction, absl::StrCat("that calls ", count, " computations"));
  }
}

void check_edge(const Module& module, InstructionId from, InstructionId to) {
  if (module.parent(from) != module.parent(to) || module.order(from) >= module.order(to)) {
    throw Error("left " + quoted_name(module, to) + " depending on " + quoted_name(module, from) +
                ", which does not come before it");
  }
}

void check_call(const Module& module, InstructionId caller, ComputationId callee) {
  if (module.order(callee) >= module.order(module.parent(caller))) {
    throw Error("left " + quoted_name(module, caller) + " calling a later computation");
  }
}

void check_root(const Module& module, ComputationId id) {
  const InstructionId root = module[id].root;
  if (!module.contains(root) || module.parent(root) != id) {
    throw Error("left computation '" + module[id].name + "' without a root");
  }
}

void check_instruction(const Module& module, InstructionId id) {
  check_form(module[id]);
  for (const InstructionId operand : module[id].operands) check_edge(module, operand, id);
  for (const Use& use : module.uses(id)) check_edge(module, id, use.user);
  for (const InstructionId other : module.control_predecessors(id)) check_edge(module, other, id);
  for (const InstructionId other : module.control_successors(id)) check_edge(module, id, other);
  for (const ComputationId callee : module[id].callees) check_call(module, id, callee);
}

void check_computation(const Module& module, ComputationId id) {
  check_root(module, id);
  for (const Use& use : module.callers(id)) check_call(module, use.user, id);
}

}  // namespace

std::string quoted_name(const Module& module, InstructionId id) {
  const Instruction& instruction = module[id];
  if (instruction.name.empty()) return "an unnamed " + std::string(name_of(instruction.opcode));
  return "'" + instruction.name + "'";
}

void check_form(const Instruction& instruction) {
  if (instruction.opcode == Opcode::kOpaque) return;
  if (instruction.opcode == Opcode::kPlaceholder) malformed(instruction, "instruction");
  const OpcodeInfo& opcode = info(instruction.opcode);
  const size_t operands = instruction.operands.size();
  if (opcode.arity != OpcodeInfo::kVariadic && operands != static_cast<size_t>(opcode.arity)) {
    malformed(instruction, absl::StrCat("with ", operands, " operands; it takes ", opcode.arity));
  }
  for (const AttributeRule& rule : opcode.attributes) {
    if (rule.required && !names_callees(rule.key) && !instruction.attributes.has(rule.key) &&
        !instruction.attributes.find_unknown_value(rule.key)) {
      malformed(instruction, "without the attribute '" + std::string(name_of(rule.key)) + "'");
    }
  }
  check_callee_count(instruction);
  if (instruction.opcode == Opcode::kConstant && !instruction.literal) {
    malformed(instruction, "without a value");
  }
  if (instruction.opcode == Opcode::kParameter && instruction.parameter_number < 0) {
    malformed(instruction, "without a number");
  }
}

void check_invariants(const Module& module, const ChangeSet& changes) {
  for (const InstructionId id : changes.instructions) {
    if (module.contains(id)) check_instruction(module, id);
  }
  for (const ComputationId id : changes.computations) {
    if (module.contains(id)) check_computation(module, id);
  }
}

}  // namespace hlod
