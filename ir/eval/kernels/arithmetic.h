// The meaning of each arithmetic opcode, on integers, reals and complex numbers. A new one needs a
// line in arithmetic.cc. A unary one ignores its second operand.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "ir/core/opcode.h"
#include "ir/eval/element.h"

namespace hlod::eval {

// Unlike std::max, it propagates NaN and puts +0 above -0, and so is commutative. It has no branch.
template <typename Real>
Real maximum(Real a, Real b) {
  using Bits = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;
  const Bits x = std::bit_cast<Bits>(a), y = std::bit_cast<Bits>(b);
  const Bits is_first = -Bits{a > b} | -Bits{a != a}, is_tie = -Bits{a == b};
  return std::bit_cast<Real>(((x & is_first) | (y & ~is_first)) & (x | ~is_tie));
}

// Each throws Error for an opcode that has no meaning for `type`. `out` overlaps no operand.
// The operands are extended from `type`, and the results are yet to be wrapped to it.
void integer_arithmetic(Opcode opcode, ElementType type, const int64_t* lhs, const int64_t* rhs,
                        int64_t* out, int64_t count);
// For float and double. Either is computed as a double, and rounded once.
template <typename Real>
void real_arithmetic(Opcode opcode, ElementType type, const Real* lhs, const Real* rhs, Real* out,
                     int64_t count);
Complex complex_arithmetic(Opcode opcode, ElementType type, Complex a, Complex b);

}  // namespace hlod::eval
