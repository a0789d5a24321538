#include "ir/eval/kernels/exponentials.h"

#include <bit>
#include <cmath>
#include <numbers>

#include "ir/eval/kernels/arithmetic.h"
#include "ir/eval/kernels/lanes.h"

namespace hlod::eval {
namespace {

// Up to this magnitude of the operand, an estimate's relative error is below a tenth of kMargin.
constexpr float kLargestEstimated = 100;
constexpr double kMargin = 0x1p-40;

// e^x - subtrahend, as 2^k e^r with r = x - k ln 2. It keeps its precision near zero.
[[gnu::always_inline]] inline double exp_minus(double x, double subtrahend) {
  constexpr double kRounder = 0x1.8p52;  // Adding it leaves an integer in the lowest bits.
  const double shifted = x * std::numbers::log2e + kRounder;
  const double r = x - (shifted - kRounder) * std::numbers::ln2;
  const auto power = std::bit_cast<double>((std::bit_cast<uint64_t>(shifted) + 1023) << 52);
  // The Taylor series of e^r - 1, grouped so that few operations wait for each other.
  const double r2 = r * r, r4 = r2 * r2;
  const double low = (1 + r * (1.0 / 2)) + r2 * (1.0 / 6 + r * (1.0 / 24));
  const double middle = (1.0 / 120 + r * (1.0 / 720)) + r2 * (1.0 / 5040 + r * (1.0 / 40320));
  const double high = (1.0 / 362880 + r * (1.0 / 3628800)) + r2 * (1.0 / 39916800);
  return power * (r * (low + r4 * (middle + r4 * high))) + (power - subtrahend);
}

// An estimate serves if all that lies within its margin rounds to one float (Ziv's test). About
// one in 30,000 does not.
[[gnu::always_inline]] inline void round_estimates(Opcode opcode, const float* operand, float* out,
                                                   int64_t count) {
  Lanes<double> estimates;
  const auto estimate = [&](auto function) {
    map_lanes(operand, operand, estimates.data(), count, function);
  };
  if (opcode == Opcode::kExponential) {
    estimate([](double x, double) { return exp_minus(x, 0); });
  } else if (opcode == Opcode::kLogistic) {
    estimate([](double x, double) { return 1 / (1 + exp_minus(-x, 0)); });
  } else {
    estimate([](double x, double) {
      const double rise = exp_minus(2 * x, 1);
      return std::copysign(rise / (rise + 2), x);
    });
  }
  Lanes<float> outer;
  const double* y = estimates.data();
  map_lanes(y, y, out, count, [](double value, double) { return value * (1 - kMargin); });
  map_lanes(y, y, outer.data(), count, [](double value, double) { return value * (1 + kMargin); });
  for (int64_t i = 0; i < count; ++i) {
    if (std::abs(operand[i]) <= kLargestEstimated && out[i] == outer[i]) continue;
    // Masks before a softmax make this case common.
    if (opcode == Opcode::kExponential && operand[i] < -2 * kLargestEstimated) {
      out[i] = 0;
    } else {
      real_arithmetic(opcode, ElementType::kF32, &operand[i], &operand[i], &out[i], 1);
    }
  }
}

#ifdef __x86_64__
[[gnu::target("avx2,fma"), gnu::flatten]] void round_estimates_with_avx2(Opcode opcode,
                                                                         const float* operand,
                                                                         float* out,
                                                                         int64_t count) {
  round_estimates(opcode, operand, out, count);
}
#endif

}  // namespace

bool is_exponential(Opcode opcode) {
  return opcode == Opcode::kExponential || opcode == Opcode::kLogistic || opcode == Opcode::kTanh;
}

void f32_exponential(Opcode opcode, const float* operand, float* out, int64_t count) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return round_estimates_with_avx2(opcode, operand, out, count);
#endif
  round_estimates(opcode, operand, out, count);
}

}  // namespace hlod::eval
