#include "ir/eval/windows.h"

#include <absl/numeric/int128.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "ir/core/attribute_views.h"
#include "ir/eval/indexing.h"

namespace hlod::eval {

Windows::Windows(const Operation& op, IntSpan input_sizes, IntSpan output_sizes)
    : budget_(op.budget) {
  for (const WindowDimension& window : window_of(op.attributes())) {
    const size_t d = dimensions_.size();
    const int64_t common = std::gcd(window.base_dilation, window.window_dilation);
    const int64_t period = window.base_dilation / common;
    budget_.spend(static_cast<double>(output_sizes[d]) *
                  static_cast<double>(std::min(period, window.size)));
    budget_.require(sizeof(Taps) * static_cast<double>(output_sizes[d]));
    Dimension& dimension = dimensions_.emplace_back();
    dimension.placements.resize(output_sizes[d]);
    dimension.input_step = window.window_dilation / common;
    dimension.weight_step = window.reversed != 0 ? -period : period;
    const auto divided = [](absl::int128 a, int64_t b) { return b == 1 ? a : a / b; };
    for (int64_t placement = 0; placement < output_sizes[d] && product(input_sizes) > 0;
         ++placement) {
      // Tap k lies at origin + k * window_dilation in the dilated input.
      const absl::int128 origin = absl::int128(placement) * window.stride - window.padding_low;
      const absl::int128 room = absl::int128(input_sizes[d] - 1) * window.base_dilation - origin;
      if (room < 0) continue;
      const absl::int128 last =
          std::min<absl::int128>(window.size - 1, divided(room, window.window_dilation));
      absl::int128 k =
          origin < 0 ? divided(window.window_dilation - 1 - origin, window.window_dilation) : 0;
      const absl::int128 end = std::min(last + 1, k + period);
      const auto position = [&] { return origin + k * window.window_dilation; };
      while (k < end && window.base_dilation > 1 && position() % window.base_dilation != 0) ++k;
      if (k >= end) continue;
      dimension.placements[placement] = {
          static_cast<int64_t>(divided(last - k, period)) + 1,
          static_cast<int64_t>(divided(position(), window.base_dilation)),
          static_cast<int64_t>(window.reversed != 0 ? window.size - 1 - k : k)};
    }
  }
}

void Windows::for_each_set(const Strides& strides,
                           absl::FunctionRef<void(const WindowSet&)> visit) const {
  // Along each dimension, the placements by their number of taps and their first weight.
  std::vector<std::vector<Ints>> classes;
  Ints class_counts;
  for (const Dimension& dimension : dimensions_) {
    std::map<std::pair<int64_t, int64_t>, Ints> alike;
    for (int64_t i = 0; i < std::ssize(dimension.placements); ++i) {
      const Taps& taps = dimension.placements[i];
      if (taps.count > 0)
        alike[{taps.count, strides.kernel.empty() ? 0 : taps.first_weight}].push_back(i);
    }
    classes.emplace_back();
    for (auto& [key, placements] : alike) classes.back().push_back(std::move(placements));
    class_counts.push_back(std::ssize(alike));
  }
  for_each_index(class_counts, [&](IntSpan choice) {
    WindowSet set{{0}, {0}, {0}, {0}};
    for (size_t d = 0; d < dimensions_.size(); ++d) {
      const Dimension& dimension = dimensions_[d];
      Ints outputs, starts;
      for (const int64_t placement : classes[d][choice[d]]) {
        outputs.push_back(placement * strides.output[d]);
        starts.push_back(dimension.placements[placement].first_input * strides.input[d]);
      }
      const Taps& taps = dimension.placements[classes[d][choice[d]][0]];
      const int64_t many = taps.count > 1 ? 1 : 0;  // A step that is never taken may be vast.
      set.outputs = outer_sum(set.outputs, outputs);
      set.starts = outer_sum(set.starts, starts);
      set.taps = outer_sum(
          set.taps, progression(0, many * dimension.input_step * strides.input[d], taps.count));
      if (strides.kernel.empty()) continue;
      set.weights = outer_sum(
          set.weights, progression(taps.first_weight * strides.kernel[d],
                                   many * dimension.weight_step * strides.kernel[d], taps.count));
    }
    budget_.spend(static_cast<double>(set.taps.size()));
    visit(set);
  });
}

std::optional<RunningWindows> running_windows(const Operation& op, IntSpan input_sizes,
                                              IntSpan output_sizes, bool may_reverse) {
  const std::vector<WindowDimension> window = window_of(op.attributes());
  Ints along;
  for (int64_t d = 0; d < std::ssize(window); ++d) {
    const WindowDimension& each = window[d];
    if (each.stride != 1 || each.base_dilation != 1 || each.window_dilation != 1)
      return std::nullopt;
    if (each.size != 1 || each.padding_low != 0 || each.padding_high != 0 ||
        input_sizes[d] != output_sizes[d])
      along.push_back(d);
  }
  if (along.size() != 1 || product(input_sizes) == 0) return std::nullopt;
  const int64_t d = along[0], length = input_sizes[d], count = output_sizes[d];
  // The first window starts `before` ahead of the input, and the last ends `after` behind it.
  const absl::int128 before = window[d].padding_low;
  const absl::int128 after = absl::int128(count) - 1 + window[d].size - before - length;
  const bool is_forward = before >= count - 1 && after <= 0;
  if (!is_forward && !(may_reverse && after >= count - 1 && before <= 0)) return std::nullopt;
  const absl::int128 longest = length + (is_forward ? after : before);
  if (longest <= 0) return std::nullopt;

  // The shortest windows may be empty, as the first of an exclusive sum is.
  const auto taps = static_cast<int64_t>(longest);
  const int64_t stops = std::min(taps, count);
  const Ints from = strides_of(input_sizes), to = strides_of(output_sizes);
  const Ints others = other_dimensions(std::ssize(window), along);
  return RunningWindows{
      offsets_of(pick(output_sizes, others), pick(to, others)),
      offsets_of(pick(output_sizes, others), pick(from, others)),
      is_forward ? Offsets(0, from[d], taps) : Offsets((length - 1) * from[d], -from[d], taps),
      is_forward ? Offsets((count - stops) * to[d], to[d], stops)
                 : Offsets((stops - 1) * to[d], -to[d], stops)};
}

}  // namespace hlod::eval
