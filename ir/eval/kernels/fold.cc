#include "ir/eval/kernels/fold.h"

#include <array>
#include <functional>

#include "ir/eval/kernels/arithmetic.h"
#include "ir/eval/kernels/lanes.h"

namespace hlod::eval {
namespace {

template <typename T, typename Combine, int kTogether>
void fold_together(const T* input, T* output, FoldLines lines, int64_t first) {
  std::array<T, kTogether> values;
  const int64_t *outputs = &lines.outputs[first], *starts = &lines.starts[first];
  for (int i = 0; i < kTogether; ++i) values[i] = output[outputs[i] + lines.stops[0]];
  const size_t first_stop = lines.terms.size() - lines.stops.size();
  for (size_t k = 0; k < lines.terms.size(); ++k) {
    const T* from = input + lines.terms[k];
#pragma GCC unroll 4
    for (int i = 0; i < kTogether; ++i) values[i] = Combine()(values[i], from[starts[i]]);
    if (k < first_stop) continue;
    T* to = output + lines.stops[k - first_stop];
#pragma GCC unroll 4
    for (int i = 0; i < kTogether; ++i) to[outputs[i]] = values[i];
  }
}

// Several lines at once hide the latency of each operation.
template <typename T, typename Combine>
void fold_lines(const std::byte* input, std::byte* output, const FoldLines& lines) {
  const auto nanoseconds = static_cast<double>(lines.terms.size());
  for_each_range(std::ssize(lines.outputs), nanoseconds, [&](int64_t line, int64_t end) {
    for (; line + 4 <= end; line += 4)
      fold_together<T, Combine, 4>(as<T>(input), as<T>(output), lines, line);
    for (; line < end; ++line)
      fold_together<T, Combine, 1>(as<T>(input), as<T>(output), lines, line);
  });
}

struct Larger {
  float operator()(float a, float b) const { return maximum(a, b); }
};
struct Smaller {
  float operator()(float a, float b) const { return -maximum(-a, -b); }
};

}  // namespace

FoldKernel fold_kernel(Opcode opcode, ElementType type) {
  using enum ElementType;
  if (opcode == Opcode::kAdd) {
    if (type == kF32) return fold_lines<float, std::plus<>>;
    if (type == kF64) return fold_lines<double, std::plus<>>;
    if (type == kS32 || type == kU32) return fold_lines<uint32_t, std::plus<>>;
  }
  if (type != kF32) return nullptr;
  if (opcode == Opcode::kMaximum) return fold_lines<float, Larger>;
  if (opcode == Opcode::kMinimum) return fold_lines<float, Smaller>;
  return opcode == Opcode::kMultiply ? fold_lines<float, std::multiplies<>> : nullptr;
}

}  // namespace hlod::eval
