// Arrays as vectors of double or complex<double>, for kernels that compute in those.
#pragma once

#include <type_traits>
#include <vector>

#include "ir/core/literal.h"
#include "ir/eval/element.h"
#include "ir/eval/kernels/lanes.h"

namespace hlod::eval {

template <typename Number>
std::vector<Number> widened(const Literal& array) {
  const ElementType type = array.shape().type();
  std::vector<Number> numbers(array.shape().element_count());
  if (is_float(component_type(type)) && is_complex(type) == std::is_same_v<Number, Complex>) {
    const int64_t parts = std::ssize(numbers) * (is_complex(type) ? 2 : 1);
    widen(component_type(type), array.bytes().data(), reinterpret_cast<double*>(numbers.data()),
          parts);
    return numbers;
  }
  for (int64_t i = 0; i < std::ssize(numbers); ++i) numbers[i] = array.real(i);
  return numbers;
}

template <typename Number>
Literal narrowed(const std::vector<Number>& numbers, const Shape& shape) {
  const ElementType type = shape.type();
  Literal array(shape);
  if (is_float(component_type(type)) && is_complex(type) == std::is_same_v<Number, Complex>) {
    const int64_t parts = std::ssize(numbers) * (is_complex(type) ? 2 : 1);
    narrow(component_type(type), reinterpret_cast<const double*>(numbers.data()),
           array.bytes().data(), parts);
    return array;
  }
  for (int64_t i = 0; i < std::ssize(numbers); ++i) array.set_complex(i, numbers[i]);
  return array;
}

}  // namespace hlod::eval
