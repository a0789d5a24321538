// Constant values.
#pragma once

#include <complex>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "ir/core/shape.h"

namespace hlod {

// An array's elements lie in row-major order whatever its layout, `byte_width` bytes each.
// Integers narrower than a byte are extended to one.
class Literal {
 public:
  Literal() = default;
  // All bits zero. Allocates: check the size first if it comes from the user.
  explicit Literal(Shape shape);
  static Literal tuple(std::vector<Literal> elements);
  // `{...}`: a value that the dump left out. It has no bytes.
  static Literal elided(Shape shape);
  // A value that is kept as its text: one of an element type that we do not know, or one number
  // for a very large array. It counts as elided, but prints as it was written.
  static Literal as_written(Shape shape, std::string text);

  const Shape& shape() const { return shape_; }
  bool is_elided() const;  // Or has an element that is.
  const std::string& written_text() const { return written_text_; }

  std::span<const Literal> elements() const { return elements_; }
  std::span<const std::byte> bytes() const { return bytes_; }
  std::span<std::byte> bytes() { return bytes_; }

  // Element i of an array, converted as the `convert` opcode does.
  int64_t integer(int64_t i) const;
  double real(int64_t i) const;
  std::complex<double> complex(int64_t i) const;
  void set_integer(int64_t i, int64_t value);
  void set_real(int64_t i, double value);
  void set_complex(int64_t i, std::complex<double> value);

  // The same shape and bits.
  friend bool operator==(const Literal&, const Literal&) = default;

 private:
  Shape shape_;
  bool elided_ = false;
  std::vector<std::byte> bytes_;
  std::vector<Literal> elements_;
  std::string written_text_;
};

}  // namespace hlod
