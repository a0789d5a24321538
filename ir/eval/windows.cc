#include "ir/eval/windows.h"

#include <vector>

#include "ir/core/attribute_views.h"
#include "ir/eval/indexing.h"

namespace hlod::eval {
namespace {

void find_taps_along(const WindowDimension& window, int64_t size, int64_t placement,
                     std::vector<Tap>& taps) {
  taps.clear();
  for (int64_t k = 0; k < window.size; ++k) {
    int64_t dilated = 0;
    const int64_t padded = placement * window.stride + k * window.window_dilation;
    if (__builtin_sub_overflow(padded, window.padding_low, &dilated) || dilated < 0) continue;
    const int64_t index = dilated / window.base_dilation;
    if (index < size && index * window.base_dilation == dilated) {
      taps.push_back({index, window.reversed != 0 ? window.size - 1 - k : k});
    }
  }
}

}  // namespace

void for_each_window(const Operation& op, IntSpan input_sizes, IntSpan output_sizes,
                     absl::FunctionRef<void(int64_t, std::span<const Tap>)> visit) {
  if (product(input_sizes) == 0) return;
  const std::vector<WindowDimension> window = window_of(op.attributes());
  // Only a convolution reads `Tap::window`, and there the window is as large as an array.
  const bool numbers_window = op.instruction.opcode == Opcode::kConvolution;
  double edges = 0;
  for (const WindowDimension& dimension : window) edges += static_cast<double>(dimension.size);
  op.budget.spend(edges * static_cast<double>(product(output_sizes)));
  op.budget.require(2 * sizeof(Tap) * static_cast<double>(product(input_sizes)));

  std::vector<Tap> taps, along, extended;
  int64_t output = 0;
  for_each_index(output_sizes, [&](IntSpan placement) {
    taps.assign(1, {});
    for (size_t d = 0; d < window.size(); ++d) {
      find_taps_along(window[d], input_sizes[d], placement[d], along);
      extended.clear();
      for (const Tap outer : taps) {
        for (const Tap inner : along) {
          extended.push_back({outer.input * input_sizes[d] + inner.input,
                              numbers_window ? outer.window * window[d].size + inner.window : 0});
        }
      }
      taps.swap(extended);
    }
    visit(output++, taps);
  });
}

}  // namespace hlod::eval
