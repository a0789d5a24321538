// Single elements of any type: reading, writing and converting them.
#pragma once

#include <complex>
#include <cstdint>

#include "ir/core/element_codec.h"
#include "ir/core/literal.h"

namespace hlod::eval {

using Complex = std::complex<double>;

// The bits of one element of any type. Only a c128 needs `high`.
struct Element {
  uint64_t low = 0, high = 0;
};

class ElementReader {
 public:
  ElementReader(const std::byte* data, ElementType type) : data_(data), width_(byte_width(type)) {}
  explicit ElementReader(const Literal& array)
      : ElementReader(array.bytes().data(), array.shape().type()) {}

  Element operator[](int64_t i) const {
    if (width_ <= 8) return {load_bits(data_, width_, i)};
    return {load_bits(data_, 8, 2 * i), load_bits(data_, 8, 2 * i + 1)};
  }

 private:
  const std::byte* data_;
  int width_;
};

class ElementWriter {
 public:
  ElementWriter(std::byte* data, ElementType type) : data_(data), width_(byte_width(type)) {}
  explicit ElementWriter(Literal& array)
      : ElementWriter(array.bytes().data(), array.shape().type()) {}

  void set(int64_t i, Element element) const {
    if (width_ <= 8) return store_bits(data_, width_, i, element.low);
    store_bits(data_, 8, 2 * i, element.low);
    store_bits(data_, 8, 2 * i + 1, element.high);
  }

 private:
  std::byte* data_;
  int width_;
};

inline Complex decode_complex(ElementType type, Element element) {
  if (type == ElementType::kC128)
    return {decode_float(ElementType::kF64, element.low),
            decode_float(ElementType::kF64, element.high)};
  if (type == ElementType::kC64)
    return {decode_float(ElementType::kF32, element.low),
            decode_float(ElementType::kF32, element.low >> 32)};
  return decode_float(type, element.low);
}

inline Element from_integer(ElementType type, uint64_t value) {
  return {static_cast<uint64_t>(wrap_integer(type, value))};
}

// A type that is not complex takes the real part.
inline Element encode(ElementType type, Complex value) {
  if (is_float(type)) return {encode_float(type, value.real())};
  if (type == ElementType::kC128)
    return {encode_float(ElementType::kF64, value.real()),
            encode_float(ElementType::kF64, value.imag())};
  if (type == ElementType::kC64)
    return {encode_float(ElementType::kF32, value.real()) |
            encode_float(ElementType::kF32, value.imag()) << 32};
  return from_integer(type, saturate_to_integer(type, value.real()));
}

inline bool is_exact(ElementType type) { return type == ElementType::kPred || is_integer(type); }

Element convert_element(Element element, ElementType from, ElementType to);
// The elements in order, converted. `shape` has as many.
Literal convert_array(const Literal& array, const Shape& shape);
void convert_into(const Literal& array, Literal& result);

// After raw bytes were copied in: mends the bits that a pred or a sub-byte type does not use.
void normalize_narrow_elements(Literal& array);

// Orders integers by value, and floats from -NaN through -0 and +0 to +NaN.
int64_t total_order_key(ElementType type, Element element);

}  // namespace hlod::eval
