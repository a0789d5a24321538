// What is known of the values in an array, from a look at a few instructions.
#pragma once

#include "patterns.h"

namespace hlod::algsimp {

// Holds every s64 and u64, and their sums.
__extension__ using Wide = __int128;

// Both ends are included.
struct Range {
  Wide low = 0, high = 0;

  bool within(Range outer) const { return outer.low <= low && high <= outer.high; }
  bool is_point() const { return low == high; }
};

// These take integers and booleans.
inline bool is_discrete(ElementType type) { return is_integer(type) || type == ElementType::kPred; }
Range range_of_type(Shape shape);
Range range_of(Instruction x);

// Floats: no element is below zero or is -0. It may be NaN. With `relaxed`, it may be -0.
bool is_never_negative(Instruction x, bool relaxed);
// Whether a conversion loses nothing, so that converting back gives the same value.
bool holds_all_values(Shape to, Shape from);

struct FloatFormat {
  int exponent_bits = 0, mantissa_bits = 0;
};
// All zero unless it has infinities, NaN, signed zeros and subnormals as in IEEE 754.
FloatFormat ieee_format(ElementType type);

// Whether `opcode(x, element)` is x for every x. With `relaxed`, zeros of both signs will do.
bool is_neutral(Opcode opcode, Instruction element, bool relaxed);
// The commutative and associative operation with which a reduce or reduce-window of one array
// combines elements in the type of its result, or kOther.
Opcode reducer_of(Instruction reduction);

}  // namespace hlod::algsimp
