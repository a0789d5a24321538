// Operations over a sliding window: reduce-window and convolution.
#include <algorithm>

#include "../axes.h"
#include "../builders.h"
#include "../values.h"

namespace hlod::algsimp {
namespace {

// Makes the window's own padding stand for a pad of its input, where it can.
bool absorb(WindowDimension& window, PaddingDimension pad) {
  if (pad.low == 0 && pad.high == 0 && pad.interior == 0) return true;
  // What a negative pad crops would come back.
  if (pad.low < 0 || pad.high < 0) return false;
  window.padding_low += pad.low * window.base_dilation;
  window.padding_high += pad.high * window.base_dilation;
  window.base_dilation *= pad.interior + 1;
  return true;
}

bool reads_modest_pad(const Site& at) {
  return is(at.first, kPad) && at.shape.is_array() && count(at.first.operand(0)) > 0 &&
         are_small(peek(at.first, Attr::kPadding)) && are_small(peek(at.root, Attr::kWindow));
}

Instruction without_pad(const Site& at, Span<WindowDimension> window) {
  const Instruction copy = rebuilt(at, at.root, {at.first.operand(0), at.second});
  copy.set(Attribute::of_window(window));
  return copy;
}

Instruction window_of_one(const Site& at) {
  if (!at.shape.is_array() || !are_small(peek(at.root, Attr::kWindow))) return {};
  const Opcode reducer = reducer_of(at.root);
  if (reducer == kOther) return {};
  if (at.shape.is_scalar()) return reduce_once(at, at.first);
  if (!is_neutral(reducer, at.second, at.relaxed())) return {};
  const std::vector<WindowDimension> window = at.root.window();
  std::vector<PaddingDimension> padding;
  bool pads = false, strides = false;
  for (const WindowDimension& d : window) {
    if (d.size != 1 || d.padding_low < 0 || d.padding_high < 0) return {};
    padding.push_back({d.padding_low, d.padding_high, d.base_dilation - 1});
    pads |= d.padding_low != 0 || d.padding_high != 0 || d.base_dilation != 1;
    strides |= d.stride != 1;
  }
  if (pads) {
    if (strides || count(at.first) == 0) return {};
    return at.build.pad(at.first, at.second, padding);
  }
  std::vector<SliceDimension> bounds;
  for (size_t d = 0; d < window.size(); ++d) {
    bounds.push_back({0, sizes(at.first)[d], window[d].stride});
  }
  return at.build.slice(at.first, bounds);
}

Instruction window_of_pad(const Site& at) {
  if (!reads_modest_pad(at) || !same_value(at.first.operand(1), at.second)) return {};
  // Backends differ on whether they skip a window's padding or apply the initial value to it. A sum
  // that starts from +0 is never -0, so here both zeros change nothing.
  const Opcode reducer = reducer_of(at.root);
  const bool repeats = reducer == kMaximum || reducer == kMinimum;
  if (!is_neutral(reducer, at.second, true) && !(repeats && at.relaxed())) return {};
  std::vector<WindowDimension> window = at.root.window();
  const std::vector<PaddingDimension> padding = at.first.padding();
  for (size_t d = 0; d < window.size(); ++d) {
    if (!absorb(window[d], padding[d])) return {};
  }
  return without_pad(at, window);
}

Instruction convolution_of_pad(const Site& at) {
  if (!reads_modest_pad(at) || !is_all(at.first.operand(1), 0)) return {};
  // The input's dimensions come first: batch, feature, then the spatial ones.
  const Ints labels = at.root.ints(Attr::kDimLabels);
  const std::vector<PaddingDimension> padding = at.first.padding();
  for (const int64_t d : {labels[0], labels[1]}) {
    if (padding[d].low != 0 || padding[d].high != 0 || padding[d].interior != 0) return {};
  }
  std::vector<WindowDimension> window = at.root.window();
  for (size_t d = 0; d < window.size(); ++d) {
    if (!absorb(window[d], padding[labels[d + 2]])) return {};
  }
  return without_pad(at, window);
}

Instruction convolution_of_reverse(const Site& at) {
  if (!is(at.second, kReverse)) return {};
  std::vector<WindowDimension> window = at.root.window();
  // The kernel's spatial dimensions follow the input's dimensions and its own two features.
  const Ints labels = at.root.ints(Attr::kDimLabels);
  const IntSpan spatial(labels.data() + window.size() + 4, window.size());
  for (const int64_t d : at.second.dimensions()) {
    const int64_t place = place_of(spatial, d);
    if (place < 0) return {};
    window[place].reversed = window[place].reversed ? 0 : 1;
  }
  const Instruction copy = rebuilt(at, at.root, {at.first, at.second.operand(0)});
  copy.set(Attribute::of_window(window));
  return copy;
}

}  // namespace

Family window_rules() {
  return {
      {"window-of-one",
       "a reduce-window over single elements becomes a slice or a pad, or goes",
       {kReduceWindow},
       Needs::kPlain,
       window_of_one},
      {"window-of-pad",
       "a pad with the initial value joins the window of a reduce-window",
       {kReduceWindow},
       Needs::kPlain,
       window_of_pad},
      {"convolution-of-pad",
       "a pad with zeros joins a convolution's window (floats: fast-math)",
       {kConvolution},
       Needs::kRelaxed,
       convolution_of_pad},
      {"convolution-of-reverse",
       "a reversal of the kernel joins the window (floats: fast-math)",
       {kConvolution},
       Needs::kRelaxed,
       convolution_of_reverse},
  };
}

}  // namespace hlod::algsimp
