// Bitwise operations, shifts, minimum, maximum and clamp.
#include <algorithm>

#include "../builders.h"
#include "../values.h"

namespace hlod::algsimp {
namespace {

// Functions that never decrease, and have a value for every real number.
constexpr std::initializer_list<Opcode> kIncreasing = {
    kCbrt, kCeil, kErf, kExponential, kExponentialMinusOne, kLogistic, kFloor, kTanh};

Instruction same_operands(const Site& at) {
  if (at.first != at.second) return {};
  return at.opcode == kXor ? filled(at, 0) : at.first;
}

Opcode dual_of(Opcode opcode) {
  if (opcode == kAnd || opcode == kOr) return opcode == kAnd ? kOr : kAnd;
  return opcode == kMaximum ? kMinimum : kMaximum;
}

Instruction absorbing_operand(const Site& at) {
  if (is_neutral(dual_of(at.opcode), at.second, false)) return at.second;
  return is_neutral(dual_of(at.opcode), at.first, false) ? at.first : Instruction();
}

Instruction repeated_operand(const Site& at) {
  // Which zero comes of a tie depends on the order, so for floats the repeat keeps its side.
  const auto repeats = [&](Instruction inner, Instruction x, size_t side) {
    return is(inner, at.opcode) && (same_value(inner.operand(side), x) ||
                                    (at.relaxed() && same_value(inner.operand(1 - side), x)));
  };
  if (repeats(at.first, at.second, 1)) return at.first;
  return repeats(at.second, at.first, 0) ? at.second : Instruction();
}

Instruction with_complement(const Site& at) {
  if (!match(at.first, plain(kNot, at.second)) && !match(at.second, plain(kNot, at.first)))
    return {};
  const Instruction zero = at.build.scalar(at.type, 0);
  return filled(at, at.opcode == kAnd ? zero : at.build.unary(kNot, zero));
}

Instruction de_morgan(const Site& at) {
  Instruction x, y;
  if (!match(at.first, dying(plain(kNot, &x))) || !match(at.second, dying(plain(kNot, &y))))
    return {};
  return at.build.unary(kNot, at.build.binary(dual_of(at.opcode), x, y));
}

Instruction shift_of_nothing(const Site& at) {
  return is_all(at.second, 0) || is_all(at.first, 0) ? at.first : Instruction();
}

Instruction known_extreme(const Site& at) {
  if (!is_discrete(at.type)) return {};
  const Range a = range_of(at.first), b = range_of(at.second);
  const bool wants_larger = at.opcode == kMaximum;
  if (a.low >= b.high) return wants_larger ? at.first : at.second;
  if (b.low >= a.high) return wants_larger ? at.second : at.first;
  return {};
}

Instruction extreme_of_increasing(const Site& at) {
  const Opcode function = at.first.opcode();
  const auto applied = dying(plain(function));
  if (is_complex(at.type) || std::ranges::count(kIncreasing, function) == 0 ||
      !match(at.first, applied) || !match(at.second, applied) ||
      at.first.has(Attr::kResultAccuracy) || at.second.has(Attr::kResultAccuracy)) {
    return {};
  }
  return at.build.unary(function,
                        at.build.binary(at.opcode, at.first.operand(0), at.second.operand(0)));
}

// Bounds that are in order, and for floats are neither NaN nor zeros that might tie.
bool are_ordered(const Site& at, Instruction low, Instruction high) {
  if (is_discrete(at.type)) return range_of(low).high <= range_of(high).low;
  return splat_of(low).real() < splat_of(high).real();
}

Instruction bounds_to_clamp(const Site& at) {
  Instruction x, inner, outer;
  const auto bounded = dying(plain(dual_of(at.opcode), &x, m::bind(&inner, is_splat)));
  if (!match(at.root, m::op(at.opcode, bounded, m::bind(&outer, is_splat)))) return {};
  const auto [low, high] =
      at.opcode == kMinimum ? std::pair(inner, outer) : std::pair(outer, inner);
  if (is_complex(at.type) || !are_ordered(at, low, high)) return {};
  // Which zero comes of a tie depends on the order of the operands.
  if (!at.relaxed() && (is_all(low, 0) || is_all(high, 0))) return {};
  return at.build.make(kClamp, {low, x, high});
}

Instruction needless_clamp(const Site& at) {
  const Instruction low = at.first, x = at.second, high = at.root.operand(2);
  if (is(x, kClamp) && same_value(x.operand(0), low) && same_value(x.operand(2), high)) return x;
  if (is_neutral(kMaximum, low, false) && is_neutral(kMinimum, high, false)) return x;
  if (!is_discrete(at.type)) return {};
  return range_of(x).within({range_of(low).high, range_of(high).low}) ? x : Instruction();
}

Instruction known_integer(const Site& at) {
  if (!is_integer(at.type)) return {};
  const Range range = range_of(at.root);
  if (!range.is_point()) return {};
  return filled(at, at.build.integer_scalar(at.type, static_cast<int64_t>(range.low)));
}

}  // namespace

Family logic_rules() {
  return {
      {"same-operands",
       "x & x, x | x, min(x, x) and max(x, x) become x; x xor x becomes 0",
       {kAnd, kOr, kXor, kMaximum, kMinimum},
       Needs::kPlain,
       same_operands},
      {"absorbing-operand",
       "x & 0 becomes 0, and x | ~0 becomes ~0",
       {kAnd, kOr},
       Needs::kPlain,
       absorbing_operand},
      {"repeated-operand",
       "max(max(x, y), y) becomes max(x, y), and the like",
       {kAnd, kOr, kMaximum, kMinimum},
       Needs::kPlain,
       repeated_operand},
      {"with-complement",
       "x & ~x becomes 0, and x | ~x becomes ~0",
       {kAnd, kOr, kXor},
       Needs::kPlain,
       with_complement},
      {"de-morgan",
       "~x & ~y becomes ~(x | y), and the like",
       {kAnd, kOr},
       Needs::kPlain,
       de_morgan},
      {"shift-of-nothing",
       "a shift by zero or of zero goes",
       {kShiftLeft, kShiftRightArithmetic, kShiftRightLogical},
       Needs::kPlain,
       shift_of_nothing},
      {"known-extreme",
       "min or max of integers whose ranges do not overlap becomes one of them",
       {kMaximum, kMinimum},
       Needs::kPlain,
       known_extreme},
      {"extreme-of-increasing",
       "max(tanh(x), tanh(y)) becomes tanh(max(x, y)), and the like",
       {kMaximum, kMinimum},
       Needs::kFastMath,
       extreme_of_increasing,
       kIncreasing},
      {"bounds-to-clamp",
       "min(max(x, a), b) becomes a clamp",
       {kMaximum, kMinimum},
       Needs::kNumbers,
       bounds_to_clamp},
      {"needless-clamp",
       "a clamp of what is already within its bounds goes",
       {kClamp},
       Needs::kPlain,
       needless_clamp},
      {"known-integer",
       "an integer that can have only one value, like x % 1, becomes it",
       {kClamp, kDivide, kRemainder},
       Needs::kPlain,
       known_integer},
  };
}

}  // namespace hlod::algsimp
