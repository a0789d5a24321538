#include "ir/eval/kernels/arithmetic.h"

#include <absl/numeric/int128.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

#include "ir/eval/kernels/lanes.h"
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

// The case of one opcode: hands `each` its value as a function of `a` and `b`.
#define HLOD_KERNEL(opcode, ...) \
  case opcode:                   \
    return each([=]([[maybe_unused]] Number a, [[maybe_unused]] Number b) { return __VA_ARGS__; })

// The opcodes that read alike for real and complex numbers.
template <typename Number, typename Each>
auto analytic(Opcode opcode, ElementType type, Each each) {
  switch (opcode) {
    HLOD_KERNEL(kAbs, std::abs(a));
    HLOD_KERNEL(kAcos, std::acos(a));
    HLOD_KERNEL(kAcosh, std::acosh(a));
    HLOD_KERNEL(kAdd, a + b);
    HLOD_KERNEL(kAsin, std::asin(a));
    HLOD_KERNEL(kAsinh, std::asinh(a));
    HLOD_KERNEL(kAtanh, std::atanh(a));
    HLOD_KERNEL(kCosh, std::cosh(a));
    HLOD_KERNEL(kCosine, std::cos(a));
    HLOD_KERNEL(kDivide, a / b);
    HLOD_KERNEL(kExponential, std::exp(a));
    HLOD_KERNEL(kImag, std::imag(a));
    HLOD_KERNEL(kLog, std::log(a));
    HLOD_KERNEL(kLogistic, 1.0 / (1.0 + std::exp(-a)));
    HLOD_KERNEL(kMultiply, a * b);
    HLOD_KERNEL(kNegate, -a);
    HLOD_KERNEL(kReal, std::real(a));
    HLOD_KERNEL(kRsqrt, 1.0 / std::sqrt(a));
    HLOD_KERNEL(kSine, std::sin(a));
    HLOD_KERNEL(kSinh, std::sinh(a));
    HLOD_KERNEL(kSqrt, std::sqrt(a));
    HLOD_KERNEL(kSubtract, a - b);
    HLOD_KERNEL(kTan, std::tan(a));
    HLOD_KERNEL(kTanh, std::tanh(a));
    default:
      fail_undefined(opcode, type);
  }
}

uint64_t high_product(bool is_signed, uint64_t a, uint64_t b, uint64_t width) {
  const absl::int128 signed_product =
      absl::int128(static_cast<int64_t>(a)) * static_cast<int64_t>(b);
  return absl::Uint128Low64((is_signed ? absl::uint128(signed_product) : absl::uint128(a) * b) >>
                            static_cast<int>(width));
}

int64_t to_signed(uint64_t value) { return static_cast<int64_t>(value); }

uint64_t quotient(bool is_signed, uint64_t a, uint64_t b) {
  if (b == 0) return UINT64_MAX;
  if (!is_signed) return a / b;
  return b == UINT64_MAX ? -a : to_signed(a) / to_signed(b);
}

}  // namespace

void integer_arithmetic(Opcode opcode, ElementType type, const int64_t* lhs, const int64_t* rhs,
                        int64_t* out, int64_t count) {
  using Number = uint64_t;
  const auto each = [&](auto function) { map_lanes(lhs, rhs, out, count, function); };
  const bool is_signed = is_signed_integer(type);
  const uint64_t sign = is_signed ? uint64_t{1} << 63 : 0;
  const uint64_t width = type == ElementType::kPred ? 1 : bit_width(type);
  const uint64_t unused = 64 - width;
  switch (opcode) {
    HLOD_KERNEL(kAbs, (a & sign) != 0 ? -a : a);
    HLOD_KERNEL(kAdd, a + b);
    HLOD_KERNEL(kAnd, a & b);
    HLOD_KERNEL(kCountLeadingZeros, std::min<uint64_t>(std::countl_zero(a << unused), width));
    HLOD_KERNEL(kDivide, quotient(is_signed, a, b));
    HLOD_KERNEL(kImag, 0);
    HLOD_KERNEL(kMaximum, (a ^ sign) < (b ^ sign) ? b : a);
    HLOD_KERNEL(kMinimum, (a ^ sign) < (b ^ sign) ? a : b);
    HLOD_KERNEL(kMulhi, high_product(is_signed, a, b, width));
    HLOD_KERNEL(kMultiply, a * b);
    HLOD_KERNEL(kNegate, -a);
    HLOD_KERNEL(kNot, ~(a << unused) >> unused);
    HLOD_KERNEL(kOr, a | b);
    HLOD_KERNEL(kPopcnt, std::popcount(a << unused));
    HLOD_KERNEL(kPower, (b & sign) != 0 ? uint64_t{a == 1} : integer_power(a, b));
    HLOD_KERNEL(kRemainder, a - quotient(is_signed, a, b) * b);
    HLOD_KERNEL(kShiftLeft, b < width ? a << b : 0);
    HLOD_KERNEL(kShiftRightArithmetic, to_signed(a << unused) >> unused >> std::min(b, width - 1));
    HLOD_KERNEL(kShiftRightLogical, b < width ? a << unused >> unused >> b : 0);
    HLOD_KERNEL(kSign, (a & sign) != 0 ? UINT64_MAX : uint64_t{a != 0});
    HLOD_KERNEL(kSubtract, a - b);
    HLOD_KERNEL(kXor, a ^ b);
    case kRoundNearestAfz:
    case kRoundNearestEven:
      HLOD_KERNEL(kReal, a);
    default:
      fail_undefined(opcode, type);
  }
}

template <typename Real>
void real_arithmetic(Opcode opcode, ElementType type, const Real* lhs, const Real* rhs, Real* out,
                     int64_t count) {
  using Number = double;
  const auto each = [&](auto function) { map_lanes(lhs, rhs, out, count, function); };
  switch (opcode) {
    HLOD_KERNEL(kAtan2, std::atan2(a, b));
    HLOD_KERNEL(kCbrt, std::cbrt(a));
    HLOD_KERNEL(kCeil, std::ceil(a));
    HLOD_KERNEL(kErf, std::erf(a));
    HLOD_KERNEL(kExponentialMinusOne, std::expm1(a));
    HLOD_KERNEL(kFloor, std::floor(a));
    HLOD_KERNEL(kLogPlusOne, std::log1p(a));
    HLOD_KERNEL(kMaximum, maximum(static_cast<Real>(a), static_cast<Real>(b)));
    HLOD_KERNEL(kMinimum, -maximum(static_cast<Real>(-a), static_cast<Real>(-b)));
    HLOD_KERNEL(kPower, std::pow(a, b));
    HLOD_KERNEL(kRemainder, std::fmod(a, b));
    HLOD_KERNEL(kRoundNearestAfz, std::round(a));
    HLOD_KERNEL(kRoundNearestEven, std::nearbyint(a));
    HLOD_KERNEL(kSign, std::isnan(a) || a == 0 ? a : std::copysign(1.0, a));
    default:
      return analytic<Number>(opcode, type, each);
  }
}
template void real_arithmetic(Opcode, ElementType, const float*, const float*, float*, int64_t);
template void real_arithmetic(Opcode, ElementType, const double*, const double*, double*, int64_t);

#undef HLOD_KERNEL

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
    default: return analytic<Complex>(opcode, type, [&](auto f) { return Complex(f(a, b)); });
  }
  // clang-format on
}

}  // namespace hlod::eval
