#pragma once

#include <cstdint>
#include <optional>

#include "ir/core/instruction.h"

namespace hlod {

// Where a slice's result already lies within its operand's buffer, in bytes from the start: it is
// one unbroken run there, laid out as the result's shape says. None if it does not, or if the
// slice is invalid. Only such a slice may be marked in place.
std::optional<int64_t> contiguous_slice_offset(const Shape& operand, const Instruction& slice);

}  // namespace hlod
