// Two kinds of operand that several analyses look for.
#pragma once

#include <cstdint>
#include <optional>

#include "ir/core/module.h"

namespace hlod {

// The value of a constant that is one known integer.
inline std::optional<int64_t> integer_constant(const Instruction& instruction) {
  if (instruction.opcode != Opcode::kConstant || !instruction.shape.is_scalar() ||
      !is_integer(instruction.shape.type()) || instruction.literal->is_elided()) {
    return std::nullopt;
  }
  return instruction.literal->integer(0);
}

// Which element of a parameter, such as a loop's state, the instruction takes. Otherwise -1.
inline int64_t parameter_element(const Module& module, InstructionId id) {
  const bool takes_one = module[id].opcode == Opcode::kGetTupleElement &&
                         module.operand(id, 0).opcode == Opcode::kParameter;
  return takes_one ? module[id].attributes.integer(Attr::kIndex) : -1;
}

// Whether an array can take part in the arithmetic of indices and counters.
inline bool may_be_index(const Shape& shape) {
  return shape.element_count() == 1 &&
         (is_integer(shape.type()) || shape.type() == ElementType::kPred);
}

}  // namespace hlod
