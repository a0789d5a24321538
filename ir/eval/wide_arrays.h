// Arrays as vectors of uint64_t (which wraps), double or complex<double>, for kernels that sum.
#pragma once

#include <type_traits>
#include <vector>

#include "ir/core/literal.h"
#include "ir/eval/element.h"

namespace hlod::eval {

template <typename Number>
std::vector<Number> widened(const Literal& array) {
  std::vector<Number> numbers(array.shape().element_count());
  for (int64_t i = 0; i < std::ssize(numbers); ++i) {
    if constexpr (std::is_same_v<Number, uint64_t>) {
      numbers[i] = array.integer(i);
    } else if constexpr (std::is_same_v<Number, double>) {
      numbers[i] = array.real(i);
    } else {
      numbers[i] = array.complex(i);
    }
  }
  return numbers;
}

template <typename Number>
Literal narrowed(const std::vector<Number>& numbers, const Shape& shape) {
  Literal array(shape);
  for (int64_t i = 0; i < std::ssize(numbers); ++i) {
    if constexpr (std::is_same_v<Number, uint64_t>) {
      array.set_integer(i, static_cast<int64_t>(numbers[i]));
    } else {
      array.set_complex(i, numbers[i]);
    }
  }
  return array;
}

}  // namespace hlod::eval
