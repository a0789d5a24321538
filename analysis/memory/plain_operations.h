// The operations of which buffers know no more than operands, a shape and one of these kinds.
#pragma once

#include <cstdint>

#include "ir/core/instruction.h"

namespace hlod {

// A plain operation reads its operands and writes new arrays, and has no effect of its own.
enum class PlainKind : uint8_t {
  kNotPlain,
  kElementwise,  // Its result may take the buffer of an operand.
  kReadsWhole,
};
PlainKind plain_kind(const Instruction& instruction);

inline bool is_plain(const Instruction& instruction) {
  return plain_kind(instruction) != PlainKind::kNotPlain;
}

}  // namespace hlod
