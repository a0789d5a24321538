#include "analysis/memory/mark_proof.h"

#include <algorithm>
#include <vector>

#include "analysis/flow/forwarding.h"
#include "analysis/flow/reach.h"
#include "analysis/memory/plain_operations.h"

namespace hlod {
namespace {

bool is_only_called(const Module& module, ComputationId id) {
  return id != module.entry() && std::ranges::all_of(module.callers(id), [&](Use caller) {
           return module[caller.user].opcode == Opcode::kCall;
         });
}

// The module's own copies are the last to be dropped, so they make no other copy necessary.
bool reads_and_makes_new(const Instruction& instruction) {
  return is_plain(instruction) ||
         (instruction.opcode == Opcode::kCopy && instruction.shape.is_array());
}

}  // namespace

MarkProof::MarkProof(const Analyses& analyses, const std::set<InstructionId>& marked)
    : module_(analyses.module()) {
  const ModuleHeader& header = module_.header();
  for (const OutputAlias& alias : header.input_output_aliases) donated_.insert(alias.operand);
  for (const BufferDonor& donor : header.buffer_donors) donated_.insert(donor.parameter);
  holds_ = std::ranges::all_of(marked, [&](InstructionId id) {
    consulted_.insert(id);
    if (module_[id].opcode == Opcode::kSort) return owns_its_operands(id);
    return std::ranges::all_of(analyses.ssa_values({id}),
                               [&](Position value) { return is_only_read(analyses, value); });
  });
}

bool MarkProof::is_outdated_by(const ChangeSet& changes) const {
  const auto is_consulted = [&](InstructionId id) { return consulted_.contains(id); };
  return changes.header || !changes.computations.empty() || !changes.callers_changed.empty() ||
         std::ranges::any_of(changes.instructions, is_consulted) ||
         std::ranges::any_of(changes.users_changed, is_consulted);
}

bool MarkProof::is_only_read(const Analyses& analyses, Position value) {
  if (!values_.insert(value).second) return true;
  const std::vector<Position> positions = analyses.positions_of(value);
  for (const Position position : positions) consulted_.insert(position.instruction);
  const Instruction& source = module_[value.instruction];
  const bool is_the_callers = source.opcode == Opcode::kParameter &&
                              module_.parent(value.instruction) == module_.entry() &&
                              !donated_.contains(source.parameter_number);
  return (reads_and_makes_new(source) || source.opcode == Opcode::kConstant || is_the_callers) &&
         std::ranges::all_of(positions,
                             [&](Position at) { return is_only_read_at(at.instruction); });
}

// What passes the value on is among its holders too.
bool MarkProof::is_only_read_at(InstructionId holder) {
  if (!holders_.insert(holder).second) return true;
  if (module_.is_root(holder) && !is_only_called(module_, module_.parent(holder))) return false;
  return std::ranges::all_of(module_.uses(holder), [&](Use use) {
    consulted_.insert(use.user);
    const Instruction& user = module_[use.user];
    return reads_and_makes_new(user) || only_forwards(user) || user.opcode == Opcode::kCall;
  });
}

bool MarkProof::owns_its_operands(InstructionId sort) {
  const Instruction& instruction = module_[sort];
  const Shape& result = instruction.shape;
  if (result.is_tuple() && result.tuple_size() != std::ssize(instruction.operands)) return false;
  for (int64_t i = 0; i < std::ssize(instruction.operands); ++i) {
    if (!is_handed_over(instruction.operands[i], result.is_tuple() ? result.element(i) : result)) {
      return false;
    }
  }
  return true;
}

// Whether it is a new array of that shape, which has one use at each step, through calls too.
bool MarkProof::is_handed_over(InstructionId operand, const Shape& shape) {
  bool is_private = true;
  reach(operand, [&](InstructionId id, auto add) {
    consulted_.insert(id);
    const Instruction& source = module_[id];
    const ComputationId parent = module_.parent(id);
    if (module_.uses(id).size() > 1 || module_.is_root(id) || source.shape != shape) {
      is_private = false;
    } else if (source.opcode != Opcode::kParameter || !is_only_called(module_, parent)) {
      is_private = is_private && reads_and_makes_new(source);
    } else {
      for (const Use call : module_.callers(parent)) {
        consulted_.insert(call.user);
        const auto& arguments = module_[call.user].operands;
        is_private = is_private && source.parameter_number < std::ssize(arguments);
        if (is_private) add(arguments[source.parameter_number]);
      }
    }
  });
  return is_private;
}

}  // namespace hlod
