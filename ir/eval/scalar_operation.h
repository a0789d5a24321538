// Single elements, and the elementwise opcodes on them.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <span>

#include "ir/element_codec.h"
#include "ir/instruction.h"
#include "ir/literal.h"

namespace hlod::eval {

// The bits of one element of any type. Only a c128 needs `high`.
struct Element {
  uint64_t low = 0, high = 0;
  friend bool operator==(const Element&, const Element&) = default;
};

class ElementReader {
 public:
  explicit ElementReader(const Literal& array)
      : data_(array.bytes().data()), width_(byte_width(array.shape().type())) {}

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
  explicit ElementWriter(Literal& array)
      : data_(array.bytes().data()), width_(byte_width(array.shape().type())) {}

  void set(int64_t i, Element element) const {
    if (width_ <= 8) return store_bits(data_, width_, i, element.low);
    store_bits(data_, 8, 2 * i, element.low);
    store_bits(data_, 8, 2 * i + 1, element.high);
  }

 private:
  std::byte* data_;
  int width_;
};

Element convert_element(Element element, ElementType from, ElementType to);
// The elements in order, converted. `shape` has as many.
Literal convert_array(const Literal& array, const Shape& shape);

// After raw bytes were copied in: mends the bits that a pred or a sub-byte type does not use.
void normalize_narrow_elements(Literal& array);

// Orders integers by value, and floats from -NaN through -0 and +0 to +NaN.
int64_t total_order_key(ElementType type, Element element);

// What an elementwise instruction does to one element of each operand. It computes in int64_t,
// double or complex<double>, and rounds or wraps the result once.
class ScalarOperation {
 public:
  static constexpr size_t kMaxOperands = 3;
  using Operands = std::array<Element, kMaxOperands>;

  static bool handles(Opcode opcode);
  ScalarOperation(Opcode opcode, const Attributes& attributes,
                  std::span<const ElementType> operand_types, ElementType result_type);

  // Throws Error if the opcode has no meaning for the type.
  Element operator()(const Operands& operands) const;

 private:
  enum Outcome : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

  Outcome compare(Element a, Element b) const;
  Element on_floats(const Operands& operands) const;
  Element on_complex(const Operands& operands) const;
  Element reduce_precision(Element element) const;
  Element stochastic_convert(Element element, Element random) const;

  Opcode opcode_;
  std::array<ElementType, kMaxOperands> types_{};
  ElementType result_type_;
  uint8_t true_outcomes_ = 0;  // Of compare.
  bool is_total_order_ = false;
  int64_t exponent_bits_ = 0, mantissa_bits_ = 0;  // Of reduce-precision.
};

}  // namespace hlod::eval
