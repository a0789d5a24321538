// The SDK's patterns, narrowed to what is safe to look through, and questions about operands.
// None of them allocates.
#pragma once

#include "rule.h"

namespace hlod::algsimp {

// Its dimensions and its operands' are static, it changes no precision unless it is meant to, and
// in a late module all of them are laid out row-major, as what a rule builds will be.
bool has_plain_shapes(Instruction x);
bool has_control_predecessor(Instruction x);
// It has plain shapes, no control predecessor and no marker, and works in no other's buffer, so a
// rule may read its operands instead of it.
bool is_plain(Instruction x);

inline bool is(Instruction x, Opcode opcode) { return x.is(opcode) && is_plain(x); }
auto plain(Opcode opcode, auto... operands) {
  return m::all_of(m::op(opcode, operands...), is_plain);
}

// It goes when its user does.
inline bool dies(Instruction x) { return x.only_user() && !x.is_root(); }
auto dying(auto pattern) { return m::all_of(pattern, dies); }

// The scalar that fills a constant or a broadcast of one, or none.
Literal splat_of(Instruction x);
inline bool is_splat(Instruction x) { return static_cast<bool>(splat_of(x)); }
// Zeros of either sign are equal here.
bool is_all(Instruction x, double value);
inline auto all(double value) {
  return [=](Instruction x) { return is_all(x, value); };
}
// The same instruction, broadcasts of the same scalar, or constants filled with the same bits.
bool same_value(Instruction a, Instruction b);
// All its elements are known to be one value, though maybe not which.
bool is_uniform(Instruction x);

inline IntSpan sizes(Instruction x) { return x.shape().dimensions(); }
inline int64_t count(Instruction x) { return x.shape().element_count(); }
// The rule for an operation that does nothing if it keeps its first operand's dimensions.
inline Instruction operand_if_same_size(const Site& at) {
  return sizes(at.first) == at.shape.dimensions() ? at.first : Instruction();
}
// A list of numbers, valid until the next call to the SDK.
IntSpan peek(Instruction x, Attr key);

inline bool is_signed_float(ElementType type) {
  return is_float(type) && type != ElementType::kF8E8M0FNU;
}

}  // namespace hlod::algsimp
