// Seeded values of any shape, the same on every platform.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <vector>

#include "ir/core/literal.h"

namespace hlod {

// SplitMix64. The distributions of <random> differ from one standard library to the next.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  // Both ends included.
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(bits() % static_cast<uint64_t>(high - low + 1));
  }
  bool one_in(int64_t n) { return between(1, n) == 1; }
  double unit() { return static_cast<double>(bits() >> 11) * 0x1p-53; }  // In [0, 1).

 private:
  uint64_t state_;
};

enum class Sampling : uint8_t {
  kOrdinary,  // Floats in [-1, 1), integers from 0 to 3.
  kPositive,  // Floats in [0.5, 2), integers from 1 to 4: in the domain of most functions.
  kZeros,     // Of both signs.
  kWide,      // Floats of many magnitudes; integers from -16 to 16, often out of range as indices.
  kSpecial,   // Zeros, ones, infinities, NaN, and the extremes of the type.
  kMixed,     // Each element is ordinary, wide or special.
};

// Allocates: check the size first. A dynamic dimension is at its bound.
Literal sample_value(const Shape& shape, Sampling sampling, Random& random);

// Between a value and its arrays in depth-first order. Tokens are not among them.
Literal build_value(const Shape& shape, absl::FunctionRef<Literal(const Shape&)> next_array);
std::vector<const Literal*> arrays_of(const Literal& value);

}  // namespace hlod
