#include "ir/eval/kernels/arithmetic.h"

#include <absl/numeric/int128.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

#include "support/error.h"

namespace hlod::eval {
namespace {

using enum Opcode;

[[noreturn]] void fail_undefined(Opcode opcode, ElementType type) {
  throw Error(std::string(name_of(opcode)) + " has no meaning for " + std::string(name_of(type)));
}

uint64_t integer_power(uint64_t base, uint64_t exponent) {
  uint64_t result = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) {
    if ((exponent & 1) != 0) result *= base;
  }
  return result;
}

// Unlike std::max, it propagates NaN and puts +0 above -0, and so is commutative.
double maximum(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? a : b;
  return a > b || (a == b && std::signbit(b)) ? a : b;
}

Complex complex_power(Complex base, Complex exponent) {
  if (base == 1.0 || exponent == 0.0) return 1;
  // The logarithm would make NaN of zero and of infinity.
  if (base.imag() == 0 && base.real() >= 0 && exponent.imag() == 0) {
    return std::pow(base.real(), exponent.real());
  }
  return std::pow(base, exponent);
}

// These two keep their precision near zero.
Complex complex_expm1(Complex z) {
  if (z.imag() == 0) return {std::expm1(z.real()), z.imag()};
  const double half_sine = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half_sine * half_sine,
          std::exp(z.real()) * std::sin(z.imag())};
}

Complex complex_log1p(Complex z) {
  if (!(std::abs(z) < 0.5)) return std::log(1.0 + z);
  return {std::log1p(2 * z.real() + std::norm(z)) / 2, std::arg(1.0 + z)};
}

// The opcodes that read alike for real and complex numbers.
template <typename Number>
Number analytic(Opcode opcode, ElementType type, Number a, Number b) {
  // clang-format off
  switch (opcode) {
    case kAbs: return std::abs(a);
    case kAcos: return std::acos(a);
    case kAcosh: return std::acosh(a);
    case kAdd: return a + b;
    case kAsin: return std::asin(a);
    case kAsinh: return std::asinh(a);
    case kAtanh: return std::atanh(a);
    case kCosh: return std::cosh(a);
    case kCosine: return std::cos(a);
    case kDivide: return a / b;
    case kExponential: return std::exp(a);
    case kImag: return std::imag(a);
    case kLog: return std::log(a);
    case kLogistic: return 1.0 / (1.0 + std::exp(-a));
    case kMultiply: return a * b;
    case kNegate: return -a;
    case kReal: return std::real(a);
    case kRsqrt: return 1.0 / std::sqrt(a);
    case kSine: return std::sin(a);
    case kSinh: return std::sinh(a);
    case kSqrt: return std::sqrt(a);
    case kSubtract: return a - b;
    case kTan: return std::tan(a);
    case kTanh: return std::tanh(a);
    default: fail_undefined(opcode, type);
  }
  // clang-format on
}

}  // namespace

uint64_t integer_arithmetic(Opcode opcode, ElementType type, int64_t a, int64_t b) {
  const auto x = static_cast<uint64_t>(a), y = static_cast<uint64_t>(b);
  const bool is_signed = is_signed_integer(type);
  const bool is_negative = is_signed && a < 0;
  const bool is_less = is_signed ? a < b : x < y;
  const uint64_t width = type == ElementType::kPred ? 1 : bit_width(type);
  const uint64_t unused = 64 - width;
  const uint64_t top_aligned = x << unused;
  // clang-format off
  switch (opcode) {
    case kAbs: return is_negative ? -x : x;
    case kAdd: return x + y;
    case kAnd: return x & y;
    case kCountLeadingZeros: return std::min<uint64_t>(std::countl_zero(top_aligned), width);
    case kDivide:
      if (b == 0) return UINT64_MAX;
      if (!is_signed) return x / y;
      return b == -1 ? -x : a / b;
    case kImag: return 0;
    case kMaximum: return is_less ? y : x;
    case kMinimum: return is_less ? x : y;
    case kMulhi:
      return absl::Uint128Low64((is_signed ? absl::uint128(absl::int128(a) * b) : absl::uint128(x) * y) >> width);
    case kMultiply: return x * y;
    case kNegate: return -x;
    case kNot: return ~top_aligned >> unused;
    case kOr: return x | y;
    case kPopcnt: return std::popcount(top_aligned);
    case kPower: return is_signed && b < 0 ? static_cast<uint64_t>(a == 1) : integer_power(x, y);
    case kReal: case kRoundNearestAfz: case kRoundNearestEven: return x;
    case kRemainder:
      if (b == 0) return x;
      if (!is_signed) return x % y;
      return b == -1 ? 0 : a % b;
    case kShiftLeft: return y < width ? x << y : 0;
    case kShiftRightArithmetic:
      return static_cast<int64_t>(top_aligned) >> unused >> std::min(y, width - 1);
    case kShiftRightLogical: return y < width ? top_aligned >> unused >> y : 0;
    case kSign: return is_negative ? UINT64_MAX : static_cast<uint64_t>(a != 0);
    case kSubtract: return x - y;
    case kXor: return x ^ y;
    default: fail_undefined(opcode, type);
  }
  // clang-format on
}

double real_arithmetic(Opcode opcode, ElementType type, double a, double b) {
  // clang-format off
  switch (opcode) {
    case kAtan2: return std::atan2(a, b);
    case kCbrt: return std::cbrt(a);
    case kCeil: return std::ceil(a);
    case kErf: return std::erf(a);
    case kExponentialMinusOne: return std::expm1(a);
    case kFloor: return std::floor(a);
    case kLogPlusOne: return std::log1p(a);
    case kMaximum: return maximum(a, b);
    case kMinimum: return -maximum(-a, -b);
    case kPower: return std::pow(a, b);
    case kRemainder: return std::fmod(a, b);
    case kRoundNearestAfz: return std::round(a);
    case kRoundNearestEven: return std::nearbyint(a);
    case kSign: return std::isnan(a) || a == 0 ? a : std::copysign(1.0, a);
    default: return analytic(opcode, type, a, b);
  }
  // clang-format on
}

Complex complex_arithmetic(Opcode opcode, ElementType type, Complex a, Complex b) {
  constexpr Complex kI(0, 1);
  // clang-format off
  switch (opcode) {
    case kAtan2: return -kI * std::log((b + kI * a) / std::sqrt(a * a + b * b));
    case kCbrt: return complex_power(a, 1.0 / 3);
    case kExponentialMinusOne: return complex_expm1(a);
    case kLogPlusOne: return complex_log1p(a);
    case kPower: return complex_power(a, b);
    case kSign: return a == 0.0 ? Complex() : a / std::abs(a);
    default: return analytic(opcode, type, a, b);
  }
  // clang-format on
}

}  // namespace hlod::eval
