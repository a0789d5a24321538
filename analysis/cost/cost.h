#pragma once

#include <algorithm>

namespace hlod {

// The three things that XLA's cost analysis counts. A multiply-add is two FLOPs.
struct Cost {
  // Products stop here, so that no nest of loops reaches infinity.
  static constexpr double kMost = 1e100;

  double flops = 0, transcendentals = 0, bytes = 0;

  static Cost each(double amount) { return {amount, amount, amount}; }
  bool is_zero() const { return flops == 0 && transcendentals == 0 && bytes == 0; }
  Cost without_bytes() const { return {flops, transcendentals, 0}; }

  Cost& operator+=(const Cost& other) {
    flops += other.flops;
    transcendentals += other.transcendentals;
    bytes += other.bytes;
    return *this;
  }
  friend bool operator==(const Cost&, const Cost&) = default;
  friend Cost operator+(Cost a, const Cost& b) { return a += b; }
  friend Cost operator*(const Cost& a, const Cost& b) {
    return {std::min(a.flops * b.flops, kMost),
            std::min(a.transcendentals * b.transcendentals, kMost),
            std::min(a.bytes * b.bytes, kMost)};
  }
  friend Cost operator*(const Cost& cost, double times) { return cost * each(times); }
};

}  // namespace hlod
