#include "ir/proto/instruction_reader.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "ir/proto/header.h"
#include "ir/proto/literals.h"
#include "ir/proto/schema.h"
#include "ir/syntax/fixed_shape.h"
#include "support/error.h"

namespace hlod::proto {
namespace {

void check_callee_count(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  size_t least = opcode == Opcode::kConditional ? 1 : 0;
  size_t most = 0;
  for (const AttributeRule rule : info(opcode).attributes) {
    if (lists_callees(rule.key)) most = INT32_MAX;
    if (names_callees(rule.key)) ++most;
    if (names_callees(rule.key) && rule.required) ++least;
  }
  const size_t count = instruction.callees.size();
  if (count >= least && count <= most) return;
  throw Error(absl::StrFormat("%s cannot call %d computations", name_of(opcode), count));
}

}  // namespace

void InstructionReader::declare(int64_t computation_id) {
  if (!computations_.try_emplace(computation_id).second) {
    throw Error(absl::StrCat("two computations have the id ", computation_id));
  }
}

void InstructionReader::begin(ComputationId computation, std::span<const Message> instructions) {
  current_ = computation;
  current_instructions_ = instructions;
  instructions_.clear();
  instructions_.reserve(instructions.size());
}

void InstructionReader::end(int64_t computation_id, int64_t root_id) {
  module_.set_root(current_, resolve(root_id, "root"));
  computations_[computation_id] = current_;
}

int64_t InstructionReader::add(Message message) {
  split(message);
  try {
    Instruction instruction = decode();
    std::vector<InstructionId> predecessors;
    for (const int64_t id : fields_.predecessors) {
      predecessors.push_back(resolve(id, "control predecessor"));
    }
    if (module_.find(current_, instruction.name)) throw Error("another instruction has its name");
    const InstructionId id = module_.add(current_, std::move(instruction));
    if (!predecessors.empty()) module_.set_control_predecessors(id, std::move(predecessors));
    if (!instructions_.emplace(local_id(fields_.id), id).second) {
      throw Error(absl::StrCat("another instruction has its id ", fields_.id));
    }
  } catch (const Error& error) {
    throw Error(absl::StrFormat("'%s': %s", valid_name(fields_.name), error.what()));
  }
  return fields_.id;
}

void InstructionReader::split(Message message) {
  using In = InstructionProto;
  Fields& out = fields_;
  out.name = out.opcode = out.shape = out.literal = {};
  out.id = out.parameter_number = 0;
  out.operands.clear();
  out.predecessors.clear();
  out.callees.clear();
  out.rest.clear();
  for (const Field& field : message) {
    // clang-format off
    switch (field.number) {
      case In::kName: out.name = field.bytes(); break;
      case In::kShape: out.shape = field.bytes(); break;
      case In::kParameterNumber: out.parameter_number = field.integer(); break;
      case In::kId: out.id = field.integer(); break;
      case In::kOperandIds: field.append_integers(out.operands); break;
      case In::kControlPredecessorIds: field.append_integers(out.predecessors); break;
      case In::kCalleeIds: field.append_integers(out.callees); break;
      case In::kOpcode: out.opcode = field.bytes(); break;
      case In::kLiteral: out.literal = field.bytes(); break;
      default: out.rest += field.encoded;
    }
    // clang-format on
  }
  // Of any other instruction it is an attribute.
  if (!out.literal.empty() && out.opcode != "constant") {
    out.rest += MessageWriter().add(In::kLiteral, out.literal).encoded();
  }
}

Instruction InstructionReader::decode() {
  Instruction instruction{.name = is_valid_name(fields_.name) ? Name::borrowed(fields_.name)
                                                              : Name(valid_name(fields_.name)),
                          .shape = shapes_.read(Message(fields_.shape))};
  has_met_unknowns_ = has_met_unknowns_ || instruction.shape.has_unrecognized_part();
  for (const int64_t id : fields_.operands) instruction.operands.push_back(resolve(id, "operand"));
  const Operation& shared = operation(instruction.operands);
  const Opcode opcode = instruction.opcode = shared.opcode;
  instruction.attributes = shared.attributes;
  if (const int arity = info(opcode).arity;
      (arity != OpcodeInfo::kVariadic && std::ssize(fields_.operands) != arity) ||
      (continues_async(opcode) && fields_.operands.empty())) {
    throw Error(
        absl::StrFormat("%s cannot have %d operands", fields_.opcode, fields_.operands.size()));
  }
  if (!fields_.callees.empty() || shared.may_call) resolve_callees(instruction);

  if (opcode == Opcode::kParameter) {
    if (fields_.parameter_number < 0 || fields_.parameter_number > INT32_MAX) {
      throw Error("its parameter number is out of range");
    }
    instruction.parameter_number = static_cast<int32_t>(fields_.parameter_number);
  } else if (opcode == Opcode::kConstant) {
    instruction.literal =
        Shared(read_literal(Message(fields_.literal), instruction.shape, shapes_));
  } else if (may_have_fixed_shape(opcode)) {
    instruction.shape = fixed_shape(module_, instruction).value_or(instruction.shape);
  }
  return instruction;
}

const InstructionReader::Operation& InstructionReader::operation(
    std::span<const InstructionId> operands) {
  std::string& key = fields_.rest;
  const size_t attribute_bytes = key.size();
  const Shape first_operand = AttributeReader::looks_at_operand(fields_.opcode) && !operands.empty()
                                  ? module_[operands.front()].shape
                                  : Shape();
  // A zero is no field's tag, so no two different instructions get the same key.
  key.append(1, '\0').append(fields_.opcode);
  if (!first_operand.is_unknown()) key.append(1, '\0').append(first_operand.text_without_layout());
  if (const auto found = operations_.find(key); found != operations_.end()) return found->second;

  if (!is_valid_name(fields_.opcode)) throw Error("it has no valid opcode");
  Operation made{.opcode = opcode_named(fields_.opcode).value_or(Opcode::kOpaque)};
  made.attributes = attribute_reader_.read(
      made.opcode, Message(std::string_view(key).substr(0, attribute_bytes)), first_operand);
  made.may_call =
      std::ranges::any_of(info(made.opcode).attributes, names_callees, &AttributeRule::key);
  if (made.opcode == Opcode::kOpaque) {
    made.attributes.set({Attr::kOpaqueOpcode, std::string(fields_.opcode)});
  }
  has_met_unknowns_ =
      has_met_unknowns_ || made.opcode == Opcode::kOpaque || made.attributes.has(Attr::kUnknown);
  return operations_.emplace(key, std::move(made)).first->second;
}

void InstructionReader::resolve_callees(Instruction& instruction) {
  if (continues_async(instruction.opcode)) return;  // They repeat the start's.
  for (const int64_t id : fields_.callees) {
    const auto found = computations_.find(id);
    if (found == computations_.end()) {
      throw Error(absl::StrCat("no computation has its callee's id ", id));
    }
    if (!found->second) {
      throw Error(absl::StrCat("its call of the computation with the id ", id,
                               " closes a cycle; HLO has no recursion"));
    }
    instruction.callees.push_back(found->second);
  }
  if (instruction.opcode != Opcode::kOpaque) return check_callee_count(instruction);
  // The text of an unknown opcode names its callees in an attribute that is kept as written.
  const auto name = [&](std::string* out, ComputationId id) { *out += "%" + module_[id].name; };
  instruction.attributes.set(
      {Attr::kUnknown,
       "called_computations={" + absl::StrJoin(instruction.callees, ", ", name) + "}"});
}

InstructionId InstructionReader::resolve(int64_t id, std::string_view role) const {
  if (const auto found = instructions_.find(local_id(id)); found != instructions_.end()) {
    return found->second;
  }
  for (const Message later : current_instructions_) {
    if (local_id(later.integer(InstructionProto::kId)) != local_id(id)) continue;
    throw Error(absl::StrFormat("its %s '%s' does not come first; edges cannot form a cycle", role,
                                valid_name(later.bytes(InstructionProto::kName))));
  }
  throw Error(absl::StrFormat("no instruction has its %s's id %d", role, id));
}

}  // namespace hlod::proto
