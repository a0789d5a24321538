#pragma once

#include <cmath>
#include <cstdint>

#include "analysis/cost/cost.h"
#include "analysis/memory/plan.h"

namespace hlod {

// Rounded, and no more than kMostBytes.
inline int64_t to_amount(double number) {
  return number < static_cast<double>(kMostBytes) ? std::llround(number) : kMostBytes;
}

// A sum from which a term can be taken out again. It is kept in fixed point, so that it does not
// depend on the order of its terms, nor on those that have come and gone.
class CostSum {
 public:
  // `sign` is 1 or -1.
  void add(const Cost& term, int sign) {
    flops_ += sign * fixed(term.flops);
    transcendentals_ += sign * fixed(term.transcendentals);
    bytes_ += sign * fixed(term.bytes);
  }
  Cost value() const { return {floating(flops_), floating(transcendentals_), floating(bytes_)}; }

 private:
  static constexpr double kUnit = 0x1p16;

  // A term stops far above any amount that is reported, and low enough for 2^32 of them to fit.
  static WideInt fixed(double term) {
    if (std::abs(term) < 0x1p46) return static_cast<int64_t>(term * kUnit);  // The quick way.
    return static_cast<WideInt>((term < 0x1p78 ? std::max(term, -0x1p78) : 0x1p78) * kUnit);
  }
  static double floating(WideInt sum) { return static_cast<double>(sum) / kUnit; }

  WideInt flops_ = 0, transcendentals_ = 0, bytes_ = 0;
};

}  // namespace hlod
