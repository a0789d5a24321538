// Decodes an HloInstructionProto as far as that needs no other instruction, so any thread may.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ir/core/instruction.h"
#include "ir/proto/attribute_reader.h"
#include "ir/proto/shapes.h"
#include "ir/proto/values.h"
#include "ir/proto/wire.h"
#include "support/text_hash.h"

namespace hlod::proto {

// Its edges are still the protobuf's ids.
struct DecodedInstruction {
  Instruction instruction;
  int64_t id = 0;
  absl::InlinedVector<int64_t, 4> edges;  // Operands, then callees, then control predecessors.
  uint32_t operand_count = 0, callee_count = 0;
  bool may_call = false;
  bool has_unknowns = false;

  IntSpan operands() const { return IntSpan(edges).first(operand_count); }
  IntSpan callees() const { return IntSpan(edges).subspan(operand_count, callee_count); }
  IntSpan predecessors() const { return IntSpan(edges).subspan(operand_count + callee_count); }
};

// Both steps throw Error.
class InstructionDecoder {
 public:
  explicit InstructionDecoder(Payloads payloads) : attribute_reader_(shapes_, payloads) {}

  // Returns the id of the first operand if `decode` needs its shape.
  std::optional<int64_t> split(Message message);
  void decode(const Shape& first_operand, DecodedInstruction& decoded);

 private:
  // Of the instruction at hand. Kept between instructions for the sake of its buffers.
  struct Fields {
    std::string_view name, opcode, shape, literal;
    int64_t id = 0, parameter_number = 0;
    Ints operands, predecessors, callees;
    std::string rest;  // The fields of the attributes.
  };
  // What follows from the opcode and those fields, which many instructions have alike.
  struct Operation {
    Opcode opcode = Opcode::kOpaque;
    Attributes attributes;
    bool may_call = false, has_unknowns = false;
  };

  const Operation& operation(const Shape& first_operand);

  ShapeReader shapes_;
  AttributeReader attribute_reader_;
  Fields fields_;
  TextMap<std::string, Operation> operations_;
};

}  // namespace hlod::proto
