// Between the bits of an element and the wide types that we compute in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ir/core/element_type.h"

namespace hlod {

struct FloatFormat {
  enum Specials : uint8_t {
    kIeee,             // The highest exponent holds the infinities and NaNs.
    kAllOnesNan,       // `fn`: no infinity.
    kNegativeZeroNan,  // `fnuz`: no infinity and one zero.
    kNone,             // Every pattern is a number.
    kExponentOnly,     // `fnu`: no sign, zero or infinity. All ones is NaN.
  };

  int exponent_bits = 0, mantissa_bits = 0, bias = 0;
  Specials specials = kIeee;

  uint64_t sign_bit() const { return uint64_t{1} << (exponent_bits + mantissa_bits); }
  uint64_t mantissa_mask() const { return (uint64_t{1} << mantissa_bits) - 1; }
  uint64_t quiet_bit() const { return (uint64_t{1} << mantissa_bits) >> 1; }
  uint64_t largest_finite_bits() const;
};

const FloatFormat& float_format(ElementType type);  // Of a type for which `is_float` holds.

double decode_float(ElementType type, uint64_t bits);
// Rounds to nearest, ties to even. What is too large becomes infinity, or NaN in a format without
// infinities, or the largest number in one without either.
uint64_t encode_float(ElementType type, double value);
// Rounds once, where going through double would round twice.
uint64_t encode_float_from_integer(ElementType type, int64_t value, bool is_unsigned);

// An integer or pred is held extended to 64 bits, with its sign if it has one.
inline int64_t wrap_integer(ElementType type, uint64_t value) {
  if (type == ElementType::kPred) return value != 0;
  const int unused = 64 - bit_width(type);
  if (is_signed_integer(type)) return static_cast<int64_t>(value << unused) >> unused;
  return static_cast<int64_t>(value << unused >> unused);
}
int64_t lowest_integer(ElementType type);
int64_t highest_integer(ElementType type);
// Truncates toward zero and clamps. NaN gives zero.
int64_t saturate_to_integer(ElementType type, double value);

// Item `i` among items of 1, 2, 4 or 8 bytes.
inline uint64_t load_bits(const std::byte* data, int width, int64_t i) {
  const auto load = [&]<typename Word>(Word word) -> uint64_t {
    std::memcpy(&word, data + i * static_cast<int64_t>(sizeof word), sizeof word);
    return word;
  };
  if (width == 4) return load(uint32_t{});
  if (width == 8) return load(uint64_t{});
  return width == 2 ? load(uint16_t{}) : load(uint8_t{});
}
inline void store_bits(std::byte* data, int width, int64_t i, uint64_t bits) {
  const auto store = [&](auto word) {
    std::memcpy(data + i * static_cast<int64_t>(sizeof word), &word, sizeof word);
  };
  if (width == 4) return store(static_cast<uint32_t>(bits));
  if (width == 8) return store(bits);
  return width == 2 ? store(static_cast<uint16_t>(bits)) : store(static_cast<uint8_t>(bits));
}

}  // namespace hlod
