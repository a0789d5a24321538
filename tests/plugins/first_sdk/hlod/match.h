// Patterns over an instruction and its operands.
//
//   Instruction x, y;
//   if (match(root, m::add(&x, m::negate(&y)))) ...
//
// A pattern is a pointer to an Instruction, which takes anything and receives it; an Instruction,
// which takes only itself; or any function from Instruction to bool.
#pragma once

#include "hlod/instruction.h"

namespace hlod::sdk {

// After a failed match, what the pointers received means nothing.
inline bool match(Instruction subject, Instruction* capture) {
  *capture = subject;
  return true;
}
inline bool match(Instruction subject, Instruction wanted) { return subject == wanted; }
template <typename Pattern>
bool match(Instruction subject, const Pattern& pattern) {
  return pattern(subject);
}

namespace m {

inline bool any(Instruction /*subject*/) { return true; }

// What an earlier part of the same pattern put there.
inline auto same(const Instruction* captured) {
  return [=](Instruction subject) { return subject == *captured; };
}

// A constant, or a broadcast of one, whose elements all equal `value`. -0 equals 0.
inline auto splat(double value) {
  return [=](Instruction subject) {
    const Literal element = subject.splat();
    return element && element.real() == value && element.imaginary() == 0;
  };
}
// Any such constant; receives the scalar.
inline auto any_splat(Literal* element) {
  return [=](Instruction subject) { return static_cast<bool>(*element = subject.splat()); };
}

auto all_of(auto... patterns) {
  return [=](Instruction subject) { return (match(subject, patterns) && ...); };
}
auto any_of(auto... patterns) {
  return [=](Instruction subject) { return (match(subject, patterns) || ...); };
}
auto bind(Instruction* capture, auto pattern) { return all_of(pattern, capture); }
auto one_user(auto pattern) {
  return [=](Instruction subject) { return match(subject, pattern) && subject.only_user(); };
}

// With no operand patterns, any operands will do. Those of a commutative opcode match in either
// order; a nested pattern keeps the first order that fits it.
auto op(Opcode opcode, auto... operands) {
  return [=](Instruction subject) {
    constexpr size_t kCount = sizeof...(operands);
    if (!subject.is(opcode)) return false;
    if constexpr (kCount == 0) {
      return true;
    } else {
      if (subject.operand_count() != kCount) return false;
      size_t i = 0;
      if ((match(subject.operand(i++), operands) && ...)) return true;
      i = kCount;
      return kCount == 2 && subject.is_commutative() &&
             (match(subject.operand(--i), operands) && ...);
    }
  };
}

auto abs(auto... operands) { return op(Opcode::kAbs, operands...); }
auto add(auto... operands) { return op(Opcode::kAdd, operands...); }
auto and_(auto... operands) { return op(Opcode::kAnd, operands...); }
auto bitcast(auto... operands) { return op(Opcode::kBitcast, operands...); }
auto broadcast(auto... operands) { return op(Opcode::kBroadcast, operands...); }
auto clamp(auto... operands) { return op(Opcode::kClamp, operands...); }
auto compare(auto... operands) { return op(Opcode::kCompare, operands...); }
auto concatenate(auto... operands) { return op(Opcode::kConcatenate, operands...); }
auto constant(auto... operands) { return op(Opcode::kConstant, operands...); }
auto convert(auto... operands) { return op(Opcode::kConvert, operands...); }
auto copy(auto... operands) { return op(Opcode::kCopy, operands...); }
auto divide(auto... operands) { return op(Opcode::kDivide, operands...); }
auto dot(auto... operands) { return op(Opcode::kDot, operands...); }
auto dynamic_slice(auto... operands) { return op(Opcode::kDynamicSlice, operands...); }
auto dynamic_update_slice(auto... operands) { return op(Opcode::kDynamicUpdateSlice, operands...); }
auto exponential(auto... operands) { return op(Opcode::kExponential, operands...); }
auto get_tuple_element(auto... operands) { return op(Opcode::kGetTupleElement, operands...); }
auto iota(auto... operands) { return op(Opcode::kIota, operands...); }
auto log(auto... operands) { return op(Opcode::kLog, operands...); }
auto maximum(auto... operands) { return op(Opcode::kMaximum, operands...); }
auto minimum(auto... operands) { return op(Opcode::kMinimum, operands...); }
auto multiply(auto... operands) { return op(Opcode::kMultiply, operands...); }
auto negate(auto... operands) { return op(Opcode::kNegate, operands...); }
auto not_(auto... operands) { return op(Opcode::kNot, operands...); }
auto or_(auto... operands) { return op(Opcode::kOr, operands...); }
auto pad(auto... operands) { return op(Opcode::kPad, operands...); }
auto parameter(auto... operands) { return op(Opcode::kParameter, operands...); }
auto power(auto... operands) { return op(Opcode::kPower, operands...); }
auto reduce(auto... operands) { return op(Opcode::kReduce, operands...); }
auto reshape(auto... operands) { return op(Opcode::kReshape, operands...); }
auto reverse(auto... operands) { return op(Opcode::kReverse, operands...); }
auto rsqrt(auto... operands) { return op(Opcode::kRsqrt, operands...); }
auto select(auto... operands) { return op(Opcode::kSelect, operands...); }
auto slice(auto... operands) { return op(Opcode::kSlice, operands...); }
auto sqrt(auto... operands) { return op(Opcode::kSqrt, operands...); }
auto subtract(auto... operands) { return op(Opcode::kSubtract, operands...); }
auto transpose(auto... operands) { return op(Opcode::kTranspose, operands...); }
auto tuple(auto... operands) { return op(Opcode::kTuple, operands...); }
auto xor_(auto... operands) { return op(Opcode::kXor, operands...); }

}  // namespace m
}  // namespace hlod::sdk
