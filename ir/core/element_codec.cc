#include "ir/core/element_codec.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "support/check.h"

namespace hlod {
namespace {

// By ElementType.
constexpr auto kFormats = std::to_array<FloatFormat>({
    FloatFormat{},
#define HLOD_ELEMENT_TYPE(...) {},
#define HLOD_FLOAT_TYPE(id, name, bits, number, exponent, mantissa, bias, specials) \
  {exponent, mantissa, bias, FloatFormat::specials},
#include "ir/core/element_types.def"
});
constexpr FloatFormat kDouble = kFormats[static_cast<size_t>(ElementType::kF64)];

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + kDouble.bias)
                               << kDouble.mantissa_bits);
}

uint64_t signed_bits(const FloatFormat& format, bool negative, uint64_t magnitude) {
  if (format.specials == FloatFormat::kExponentOnly) return magnitude;
  if (format.specials == FloatFormat::kNegativeZeroNan && magnitude == 0) return 0;
  return negative ? magnitude | format.sign_bit() : magnitude;
}

uint64_t nan_bits(const FloatFormat& format, bool negative) {
  // Without a NaN to give, XLA gives the zero of the other sign.
  if (format.specials == FloatFormat::kNone) return signed_bits(format, !negative, 0);
  return signed_bits(format, negative,
                     (format.largest_finite_bits() + 1) |
                         (format.specials == FloatFormat::kIeee ? format.quiet_bit() : 0));
}

// The pattern of the nearest number, were there no highest exponent.
uint64_t round_magnitude(const FloatFormat& format, double magnitude) {
  const auto bits = std::bit_cast<uint64_t>(magnitude);
  const int exponent = static_cast<int>(bits >> kDouble.mantissa_bits) - kDouble.bias + format.bias;
  const int lowest_normal = format.specials == FloatFormat::kExponentOnly ? 0 : 1;
  const int dropped =
      kDouble.mantissa_bits - format.mantissa_bits + std::max(0, lowest_normal - exponent);
  if (dropped > kDouble.mantissa_bits + 1) return 0;
  const uint64_t significand = (bits & kDouble.mantissa_mask()) | (kDouble.mantissa_mask() + 1);
  const uint64_t half = uint64_t{1} << (dropped - 1);
  const uint64_t kept = (significand + half - 1 + (significand >> dropped & 1)) >> dropped;
  // The leading bit of `kept`, and a carry out of it, add to the exponent.
  const int64_t base =
      (std::max(exponent, lowest_normal) - 1) * (int64_t{1} << format.mantissa_bits);
  return std::max<int64_t>(0, base + static_cast<int64_t>(kept));
}

}  // namespace

uint64_t FloatFormat::largest_finite_bits() const {
  const uint64_t all_ones = sign_bit() - 1;
  if (specials == kIeee) return all_ones - mantissa_mask() - 1;
  return specials == kAllOnesNan || specials == kExponentOnly ? all_ones - 1 : all_ones;
}

const FloatFormat& float_format(ElementType type) {
  HLOD_DCHECK(is_float(type));
  return kFormats[static_cast<size_t>(type)];
}

double decode_float(ElementType type, uint64_t bits) {
  if (type == ElementType::kF32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (type == ElementType::kF64) return std::bit_cast<double>(bits);
  const FloatFormat& format = float_format(type);
  const uint64_t magnitude = bits & (format.sign_bit() - 1);
  const double sign = (bits & format.sign_bit()) != 0 ? -1 : 1;
  const uint64_t mantissa = bits & format.mantissa_mask();
  if (magnitude > format.largest_finite_bits()) {
    return std::copysign(format.specials == FloatFormat::kIeee && mantissa == 0 ? INFINITY : NAN,
                         sign);
  }
  if (format.specials == FloatFormat::kNegativeZeroNan && bits == format.sign_bit()) return -NAN;
  const int exponent = static_cast<int>(magnitude >> format.mantissa_bits);
  const bool is_normal = exponent > 0 || format.specials == FloatFormat::kExponentOnly;
  const uint64_t significand = is_normal ? mantissa + format.mantissa_mask() + 1 : mantissa * 2;
  return sign * static_cast<double>(significand) *
         power_of_two(exponent - format.bias - format.mantissa_bits);
}

uint64_t encode_float(ElementType type, double value) {
  if (type == ElementType::kF32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (type == ElementType::kF64) return std::bit_cast<uint64_t>(value);
  const FloatFormat& format = float_format(type);
  const bool negative = std::signbit(value);
  if (std::isnan(value) || (format.specials == FloatFormat::kExponentOnly && value <= 0)) {
    return nan_bits(format, negative);
  }
  const uint64_t largest = format.largest_finite_bits();
  // Infinity or NaN follows the largest number, in every format that has one.
  const uint64_t overflow = format.specials == FloatFormat::kNone ? largest : largest + 1;
  return signed_bits(format, negative,
                     std::min(round_magnitude(format, std::abs(value)), overflow));
}

uint64_t encode_float_from_integer(ElementType type, int64_t value, bool is_unsigned) {
  const bool negative = !is_unsigned && value < 0;
  auto magnitude = static_cast<uint64_t>(value);
  if (negative) magnitude = -magnitude;
  constexpr int kExactBits = 53;
  constexpr uint64_t kLost = (uint64_t{1} << (64 - kExactBits)) - 1;
  // Bits that a double would lose only decide ties, so one sticky bit stands for them.
  if (type != ElementType::kF64 && magnitude >> kExactBits != 0 && (magnitude & kLost) != 0) {
    magnitude = (magnitude & ~kLost) | (kLost + 1);
  }
  const auto exact = static_cast<double>(magnitude);
  return encode_float(type, negative ? -exact : exact);
}

int64_t lowest_integer(ElementType type) {
  return is_signed_integer(type) ? INT64_MIN >> (64 - bit_width(type)) : 0;
}

int64_t highest_integer(ElementType type) { return wrap_integer(type, ~lowest_integer(type)); }

int64_t saturate_to_integer(ElementType type, double value) {
  if (type == ElementType::kPred) return value != 0;
  if (std::isnan(value)) return 0;
  const bool is_signed = is_signed_integer(type);
  if (value >= power_of_two(bit_width(type) - (is_signed ? 1 : 0))) return highest_integer(type);
  if (value <= static_cast<double>(lowest_integer(type))) return lowest_integer(type);
  return is_signed ? static_cast<int64_t>(value)
                   : static_cast<int64_t>(static_cast<uint64_t>(value));
}

}  // namespace hlod
