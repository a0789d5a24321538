// Sums, products, quotients and remainders.
#include <cmath>

#include "../builders.h"
#include "../values.h"

namespace hlod::algsimp {
namespace {

Instruction neutral_operand(const Site& at) {
  const Instruction kept = is_neutral(at.opcode, at.second, at.relaxed())  ? at.first
                           : is_neutral(at.opcode, at.first, at.relaxed()) ? at.second
                                                                           : Instruction();
  return kept && at.first.type() == at.second.type() ? kept : Instruction();
}

bool is_zero_with_sign(const Site& at, Instruction x, bool negative) {
  return is_all(x, 0) && (at.relaxed() || std::signbit(splat_of(x).real()) == negative);
}

Instruction subtract_zero(const Site& at) {
  return is_zero_with_sign(at, at.second, false) ? at.first : Instruction();
}

Instruction subtract_from_zero(const Site& at) {
  return is_zero_with_sign(at, at.first, true) ? at.build.negate(at.second) : Instruction();
}

Instruction subtract_self(const Site& at) {
  return at.first == at.second ? filled(at, 0) : Instruction();
}

Instruction multiply_zero(const Site& at) {
  if (is_all(at.second, 0)) return at.second;
  return is_all(at.first, 0) ? at.first : Instruction();
}

Instruction multiply_minus_one(const Site& at) {
  Instruction x;
  return match(at.root, m::multiply(&x, all(-1))) ? at.build.negate(x) : Instruction();
}

Instruction divide_one(const Site& at) { return is_all(at.second, 1) ? at.first : Instruction(); }

Instruction double_negation(const Site& at) {
  if (!at.first.is(at.opcode) || at.first.type() != at.type || has_control_predecessor(at.first))
    return {};
  return at.type == ElementType::kF8E8M0FNU ? Instruction() : at.first.operand(0);
}

// A negation that has other users stays, and reading past it would only keep its operand alive.
Instruction add_negation(const Site& at) {
  Instruction x, y;
  if (match(at.root, m::add(&x, dying(plain(kNegate, &y))))) return at.build.subtract(x, y);
  if (match(at.root, m::subtract(&x, dying(plain(kNegate, &y))))) return at.build.add(x, y);
  return {};
}

Instruction negations_cancel(const Site& at) {
  // The most negative integer is its own negation, which a quotient notices.
  if (at.opcode == kDivide && is_integer(at.type)) return {};
  if (!is(at.first, kNegate) || !is(at.second, kNegate)) return {};
  return at.build.binary(at.opcode, at.first.operand(0), at.second.operand(0));
}

Instruction negate_difference(const Site& at) {
  Instruction x, y;
  return match(at.first, dying(plain(kSubtract, &x, &y))) ? at.build.subtract(y, x) : Instruction();
}

Instruction terms_cancel(const Site& at) {
  Instruction x, y;
  if (at.opcode == kAdd) {
    if (match(at.first, plain(kSubtract, &x, at.second))) return x;
    return match(at.second, plain(kSubtract, &x, at.first)) ? x : Instruction();
  }
  if (match(at.first, plain(kAdd, &x, at.second))) return x;
  return match(at.second, plain(kSubtract, at.first, &y)) ? y : Instruction();
}

bool is_known(Instruction x) { return x.is(kConstant) ? !x.literal().is_elided() : is_splat(x); }

// Two constants whose combination will be folded.
bool fold_together(Instruction a, Instruction b) {
  return (is_splat(a) && is_splat(b)) ||
         (a.is(kConstant) && b.is(kConstant) && count(a) <= kMaxFoldedElements);
}

// Under fast-math a sum may round differently, but its constant may not overflow or vanish.
bool stays_in_range(const Site& at, Instruction a, Instruction b) {
  if (!is_float(at.type) || at.opcode == kMaximum || at.opcode == kMinimum) return true;
  const int exponent_bits = ieee_format(at.type).exponent_bits;
  if (exponent_bits == 0) return false;
  const double limit = std::ldexp(1, (1 << (exponent_bits - 1)) - 2);
  const bool splats = is_splat(a) && is_splat(b);
  const Literal xs = splats ? splat_of(a) : a.literal(), ys = splats ? splat_of(b) : b.literal();
  for (int64_t i = 0; i < xs.shape().element_count(); ++i) {
    const double x = std::abs(xs.real(i)), y = std::abs(ys.real(i));
    const double size = at.opcode == kMultiply ? x * y : x + y;
    if (!(size < limit) || (x != 0 && y != 0 && size * limit < 1)) return false;
  }
  return true;
}

Instruction combine_constants(const Site& at) {
  Instruction x, inner, outer;
  const auto known = [](Instruction* c) { return m::bind(c, is_known); };
  if (!match(at.root,
             m::op(at.opcode, dying(plain(at.opcode, &x, known(&inner))), known(&outer))) ||
      is_known(x) || !fold_together(inner, outer) || !stays_in_range(at, inner, outer)) {
    return {};
  }
  return at.build.binary(at.opcode, x, at.build.binary(at.opcode, inner, outer));
}

Instruction gather_constants(const Site& at) {
  Instruction x, y, a, b;
  const auto term = [&](Instruction* variable, Instruction* constant) {
    return dying(plain(at.opcode, variable, m::bind(constant, is_known)));
  };
  if (!match(at.first, term(&x, &a)) || !match(at.second, term(&y, &b)) || is_known(x) ||
      is_known(y) || !fold_together(a, b) || !stays_in_range(at, a, b)) {
    return {};
  }
  const Instruction variables = at.build.binary(at.opcode, x, y);
  return at.build.binary(at.opcode, variables, at.build.binary(at.opcode, a, b));
}

Instruction gather_scalars(const Site& at) {
  Instruction x, inner, outer;
  const auto uniform = [](Instruction* u) { return m::bind(u, dying(is_uniform)); };
  if (!match(at.root,
             m::op(at.opcode, dying(plain(at.opcode, &x, uniform(&inner))), uniform(&outer))) ||
      is_uniform(x) || (is_splat(inner) && is_splat(outer))) {
    return {};
  }
  const Instruction a = scalar_in(at, inner), b = scalar_in(at, outer);
  return at.build.binary(at.opcode, x, filled(at, at.build.binary(at.opcode, a, b)));
}

Instruction constant_minus_term(const Site& at) {
  Instruction x, inner, outer;
  const auto difference = dying(plain(kSubtract, m::bind(&inner, is_known), &x));
  if (!match(at.root, m::add(difference, m::bind(&outer, is_known))) || is_known(x) ||
      !fold_together(inner, outer) || !stays_in_range(at, inner, outer)) {
    return {};
  }
  return at.build.subtract(at.build.add(inner, outer), x);
}

Instruction subtract_constant(const Site& at) {
  const bool folds = is_known(at.second) && fold_together(at.second, at.second);
  if (!folds || is_known(at.first) || !(at.second.is(kConstant) || dies(at.second))) return {};
  // Only where the sum can then be combined with another.
  if (!match(at.first, dying(plain(kAdd, m::any, is_known)))) return {};
  return at.build.add(at.first, at.build.negate(at.second));
}

Instruction common_factor(const Site& at) {
  if (!at.first.is(kMultiply) || !at.second.is(kMultiply) || at.first == at.second) return {};
  if (!match(at.first, dying(is_plain)) || !match(at.second, dying(is_plain))) return {};
  for (const size_t i : {1, 0}) {
    const Instruction factor = at.first.operand(i);
    if (Instruction y; match(at.second, m::multiply(&y, factor))) {
      return at.build.multiply(at.build.binary(at.opcode, at.first.operand(1 - i), y), factor);
    }
  }
  return {};
}

Instruction multiply_by_mask(const Site& at) {
  Instruction x, mask, zero;
  const auto selector = dying(plain(kSelect, &mask, all(1), m::bind(&zero, all(0))));
  return match(at.root, m::multiply(&x, selector)) ? at.build.select(mask, x, zero) : Instruction();
}

Instruction remainder_of_small(const Site& at) {
  if (!is_integer(at.type)) return {};
  const Range divisor = range_of(at.second);
  if (divisor.low <= 0) return {};
  return range_of(at.first).within({1 - divisor.low, divisor.low - 1}) ? at.first : Instruction();
}

Instruction remainder_of_shifted(const Site& at) {
  Instruction x, shift;
  if (!is_integer(at.type) || !match(at.first, plain(kAdd, &x, m::bind(&shift, is_splat)))) {
    return {};
  }
  const Range term = range_of(x), step = range_of(shift), divisor = range_of(at.second);
  if (!divisor.is_point() || divisor.low <= 0 || step.low % divisor.low != 0) return {};
  // A remainder has the dividend's sign, and a sum that wraps is off by a power of two.
  const Range sum = {term.low + step.low, term.high + step.high};
  if (term.low < 0 || !sum.within({0, range_of_type(at.shape).high})) return {};
  return at.build.binary(kRemainder, x, at.second);
}

Instruction repeated_remainder(const Site& at) {
  Instruction divisor;
  return match(at.first, plain(kRemainder, m::any, &divisor)) && same_value(divisor, at.second)
             ? at.first
             : Instruction();
}

}  // namespace

Family arithmetic_rules() {
  const std::vector<Opcode> associative = {kAdd, kMultiply, kMaximum, kMinimum, kAnd, kOr, kXor};
  return {
      {"neutral-operand",
       "x + -0, x * 1, max(x, lowest), x & ~0 and the like become x; x + 0 with fast-math",
       associative, Needs::kNothing, neutral_operand, kSplatOpcodes},
      {"subtract-zero",
       "x - 0 becomes x",
       {kSubtract},
       Needs::kNumbers,
       subtract_zero,
       kSplatOpcodes},
      {"subtract-from-zero",
       "-0 - x becomes -x",
       {kSubtract},
       Needs::kNumbers,
       subtract_from_zero,
       kSplatOpcodes},
      {"subtract-self",
       "x - x becomes 0 (floats: fast-math)",
       {kSubtract},
       Needs::kRing,
       subtract_self},
      {"multiply-zero",
       "x * 0 becomes 0 (floats: fast-math)",
       {kMultiply},
       Needs::kRelaxed,
       multiply_zero},
      {"multiply-minus-one",
       "x * -1 becomes -x",
       {kMultiply},
       Needs::kNumbers,
       multiply_minus_one,
       kSplatOpcodes},
      {"divide-one", "x / 1 becomes x", {kDivide}, Needs::kNumbers, divide_one, kSplatOpcodes},
      {"double-negation",
       "-(-x) and ~~x become x",
       {kNegate, kNot},
       Needs::kNothing,
       double_negation},
      {"add-negation",
       "x + -y becomes x - y, and x - -y becomes x + y",
       {kAdd, kSubtract},
       Needs::kNumbers,
       add_negation,
       {kNegate}},
      {"negations-cancel",
       "-x * -y becomes x * y, and likewise a quotient of floats",
       {kMultiply, kDivide},
       Needs::kNumbers,
       negations_cancel,
       {kNegate}},
      {"negate-difference",
       "-(x - y) becomes y - x (floats: fast-math)",
       {kNegate},
       Needs::kRing,
       negate_difference},
      {"terms-cancel",
       "(x + y) - y and the like become x (floats: fast-math)",
       {kAdd, kSubtract},
       Needs::kRing,
       terms_cancel},
      {"combine-constants", "(x + a) + b becomes x + (a + b), and the like (floats: fast-math)",
       associative, Needs::kRing, combine_constants},
      {"gather-constants",
       "(x * a) * (y * b) becomes (x * y) * (a * b) (floats: fast-math)",
       {kAdd, kMultiply},
       Needs::kRing,
       gather_constants},
      {"gather-scalars",
       "two broadcast scalars are combined before they meet an array (floats: fast-math)",
       {kAdd, kMultiply},
       Needs::kRing,
       gather_scalars},
      {"constant-minus-term",
       "(a - x) + b becomes (a + b) - x (floats: fast-math)",
       {kAdd},
       Needs::kRing,
       constant_minus_term},
      {"subtract-constant",
       "(x + a) - b becomes (x + a) + -b (floats: fast-math)",
       {kSubtract},
       Needs::kRing,
       subtract_constant},
      {"common-factor",
       "x * z + y * z becomes (x + y) * z (floats: fast-math)",
       {kAdd, kSubtract},
       Needs::kRing,
       common_factor},
      {"multiply-by-mask",
       "x * select(p, 1, 0) becomes select(p, x, 0) (floats: fast-math)",
       {kMultiply},
       Needs::kRing,
       multiply_by_mask},
      {"remainder-of-small",
       "x % y becomes x where x is known to be smaller",
       {kRemainder},
       Needs::kNumbers,
       remainder_of_small},
      {"remainder-of-shifted",
       "(x + k * n) % n becomes x % n where nothing is negative or wraps",
       {kRemainder},
       Needs::kNumbers,
       remainder_of_shifted,
       {kAdd}},
      {"repeated-remainder",
       "(x % y) % y becomes x % y",
       {kRemainder},
       Needs::kNumbers,
       repeated_remainder},
  };
}

}  // namespace hlod::algsimp
