#include "ir/proto/instruction_decoder.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <utility>

#include "ir/proto/header.h"
#include "ir/proto/literals.h"
#include "ir/proto/schema.h"
#include "support/error.h"

namespace hlod::proto {

std::optional<int64_t> InstructionDecoder::split(Message message) {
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
  if (out.operands.empty() || !AttributeReader::looks_at_operand(out.opcode)) return std::nullopt;
  return out.operands.front();
}

void InstructionDecoder::decode(const Shape& first_operand, DecodedInstruction& decoded) {
  Instruction& instruction = decoded.instruction;
  instruction.name =
      is_valid_name(fields_.name) ? Name::borrowed(fields_.name) : Name(valid_name(fields_.name));
  instruction.shape = shapes_.read(Message(fields_.shape));
  const Operation& shared = operation(first_operand);
  const Opcode opcode = instruction.opcode = shared.opcode;
  instruction.attributes = shared.attributes;
  if (const int arity = info(opcode).arity;
      (arity != OpcodeInfo::kVariadic && std::ssize(fields_.operands) != arity) ||
      (continues_async(opcode) && fields_.operands.empty())) {
    throw Error(
        absl::StrFormat("%s cannot have %d operands", fields_.opcode, fields_.operands.size()));
  }
  if (opcode == Opcode::kParameter) {
    if (fields_.parameter_number < 0 || fields_.parameter_number > INT32_MAX) {
      throw Error("its parameter number is out of range");
    }
    instruction.parameter_number = static_cast<int32_t>(fields_.parameter_number);
  } else if (opcode == Opcode::kConstant) {
    instruction.literal =
        Shared(read_literal(Message(fields_.literal), instruction.shape, shapes_));
  }

  decoded.id = fields_.id;
  for (const Ints* ids : {&fields_.operands, &fields_.callees, &fields_.predecessors}) {
    for (const int64_t id : *ids) decoded.edges.push_back(id);
  }
  decoded.operand_count = fields_.operands.size();
  decoded.callee_count = fields_.callees.size();
  decoded.may_call = shared.may_call;
  decoded.has_unknowns = shared.has_unknowns || instruction.shape.has_unrecognized_part();
}

const InstructionDecoder::Operation& InstructionDecoder::operation(const Shape& first_operand) {
  std::string& key = fields_.rest;
  const size_t attribute_bytes = key.size();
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
  made.has_unknowns = made.opcode == Opcode::kOpaque || made.attributes.has(Attr::kUnknown);
  return operations_.emplace(key, std::move(made)).first->second;
}

}  // namespace hlod::proto
