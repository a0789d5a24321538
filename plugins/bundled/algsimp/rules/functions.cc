// Powers, roots, logarithms, absolute values, rounding and complex numbers.

#include "../builders.h"
#include "../values.h"

namespace hlod::algsimp {
namespace {

Instruction trivial_power(const Site& at) {
  if (is_all(at.second, 1)) return at.first;
  // As an integer, so that it wraps where the type has no one.
  return is_all(at.second, 0) ? filled(at, at.build.integer_scalar(at.type, 1)) : Instruction();
}

Instruction small_power(const Site& at) {
  if (is_all(at.second, 2)) return at.build.multiply(at.first, at.first);
  if (is_integer(at.type)) return {};
  if (is_all(at.second, 0.5)) return at.build.unary(kSqrt, at.first);
  return is_all(at.second, -0.5) ? at.build.unary(kRsqrt, at.first) : Instruction();
}

Instruction combine_exponentials(const Site& at) {
  Instruction x, y;
  if (!match(at.first, dying(plain(kExponential, &x))) ||
      !match(at.second, dying(plain(kExponential, &y)))) {
    return {};
  }
  const Opcode inner = at.opcode == kMultiply ? kAdd : kSubtract;
  return at.build.unary(kExponential, at.build.binary(inner, x, y));
}

Instruction log_of_exponential(const Site& at) {
  // A complex logarithm wraps its imaginary part around.
  return is_float(at.type) && is(at.first, kExponential) ? at.first.operand(0) : Instruction();
}

Instruction root_of_square(const Site& at) {
  Instruction x;
  if (!is_float(at.type) || !match(at.first, plain(kMultiply, &x, m::same(&x)))) return {};
  return at.build.unary(kAbs, x);
}

Instruction square_of_root(const Site& at) {
  Instruction x;
  if (at.first != at.second || !match(at.first, plain(kSqrt, &x))) return {};
  return is_never_negative(x, true) ? x : Instruction();
}

Instruction divide_by_root(const Site& at) {
  if (is(at.second, kSqrt) && is_all(at.first, 1)) {
    return at.build.unary(kRsqrt, at.second.operand(0));
  }
  if (is(at.second, kRsqrt) && is_all(at.first, 1)) {
    return at.build.unary(kSqrt, at.second.operand(0));
  }
  return {};
}

Instruction root_of_inverse(const Site& at) {
  Instruction x;
  if (!is_float(at.type)) return {};
  if (match(at.first, plain(kDivide, all(1), &x))) return at.build.unary(kSqrt, x);
  return match(at.first, plain(kPower, &x, all(-2))) ? at.build.unary(kAbs, x) : Instruction();
}

Instruction multiply_by_reciprocal(const Site& at) {
  Instruction x, y;
  if (!match(at.root, m::multiply(&x, dying(plain(kDivide, all(1), &y))))) return {};
  return at.build.divide(x, y);
}

Instruction abs_of_nonnegative(const Site& at) {
  const bool known =
      is_integer(at.type) ? range_of(at.first).low >= 0 : is_never_negative(at.first, at.fast_math);
  return known ? at.first : Instruction();
}

Instruction sign_is_ignored(const Site& at) {
  const auto without_sign = [](Instruction x) {
    const bool strips = (is(x, kNegate) || is(x, kAbs)) && x.operand(0).type() == x.type();
    return strips ? x.operand(0) : Instruction();
  };
  if (at.opcode == kMultiply && at.first != at.second) return {};
  const Instruction x = without_sign(at.first);
  if (!x) return {};
  return at.opcode == kMultiply ? at.build.multiply(x, x) : rebuilt(at, at.root, {x});
}

Instruction already_whole(const Site& at) {
  for (const Opcode rounding : {kFloor, kCeil, kRoundNearestAfz, kRoundNearestEven}) {
    if (is(at.first, rounding)) return at.first;
  }
  return {};
}

Instruction part_of_complex(const Site& at) {
  if (is(at.first, kComplex)) return at.first.operand(at.opcode == kReal ? 0 : 1);
  if (!is_signed_float(at.first.type())) return {};
  return at.opcode == kReal ? at.first : filled(at, 0);
}

Instruction complex_of_parts(const Site& at) {
  Instruction z;
  const bool rejoins = match(at.root, m::op(kComplex, plain(kReal, &z), plain(kImag, m::same(&z))));
  return rejoins && z.type() == at.type ? z : Instruction();
}

// A map of one elementwise operation on its parameters.
Instruction inline_map(const Site& at) {
  const Computation body = at.root.callee();
  const Instruction result = body.root();
  if (body.size() > kMaxCalleeSize || result.type() != at.type) return {};
  if (result.is(kParameter)) return at.root.operand(result.parameter_number());
  if (const Literal value = splat_of(result)) return filled(at, at.build.constant(value));
  if (!result.is_elementwise() || !is_plain(result)) return {};
  std::vector<Instruction> operands = result.operands();
  for (Instruction& operand : operands) {
    if (!operand.is(kParameter)) return {};
    const ElementType expected = operand.type();
    operand = at.root.operand(operand.parameter_number());
    if (operand.type() != expected) return {};
  }
  return rebuilt(at, result, operands);
}

}  // namespace

Family function_rules() {
  return {
      {"trivial-power",
       "x ^ 0 becomes 1, and x ^ 1 becomes x",
       {kPower},
       Needs::kNumbers,
       trivial_power},
      {"small-power",
       "x ^ 2 becomes x * x, and x ^ 0.5 a root (floats: fast-math)",
       {kPower},
       Needs::kRing,
       small_power},
      {"combine-exponentials",
       "exp(x) * exp(y) becomes exp(x + y), and the like (fast-math)",
       {kMultiply, kDivide},
       Needs::kFastMath,
       combine_exponentials},
      {"log-of-exponential",
       "log(exp(x)) becomes x (fast-math)",
       {kLog},
       Needs::kFastMath,
       log_of_exponential},
      {"root-of-square",
       "sqrt(x * x) becomes |x| (fast-math)",
       {kSqrt},
       Needs::kFastMath,
       root_of_square},
      {"square-of-root",
       "sqrt(x) * sqrt(x) becomes x where x is not negative (fast-math)",
       {kMultiply},
       Needs::kFastMath,
       square_of_root},
      {"divide-by-root",
       "1 / sqrt(x) becomes rsqrt(x), and the reverse (fast-math)",
       {kDivide},
       Needs::kFastMath,
       divide_by_root},
      {"root-of-inverse",
       "rsqrt(1 / x) becomes sqrt(x), and rsqrt(x ^ -2) becomes |x| (fast-math)",
       {kRsqrt},
       Needs::kFastMath,
       root_of_inverse},
      {"multiply-by-reciprocal",
       "x * (1 / y) becomes x / y (fast-math)",
       {kMultiply},
       Needs::kFastMath,
       multiply_by_reciprocal},
      {"abs-of-nonnegative",
       "|x| becomes x where x is not negative",
       {kAbs},
       Needs::kNumbers,
       abs_of_nonnegative},
      {"sign-is-ignored",
       "|-x|, cos(-x) and |x| * |x| lose the inner operation",
       {kAbs, kCosine, kMultiply},
       Needs::kNumbers,
       sign_is_ignored},
      {"already-whole",
       "rounding what is already rounded goes",
       {kFloor, kCeil, kRoundNearestAfz, kRoundNearestEven},
       Needs::kNumbers,
       already_whole},
      {"part-of-complex",
       "real(complex(x, y)) becomes x, and the like",
       {kReal, kImag},
       Needs::kPlain,
       part_of_complex},
      {"complex-of-parts",
       "complex(real(z), imag(z)) becomes z",
       {kComplex},
       Needs::kPlain,
       complex_of_parts},
      {"inline-map",
       "a map of one elementwise operation becomes that operation",
       {kMap},
       Needs::kPlain,
       inline_map},
  };
}

}  // namespace hlod::algsimp
