// Pads.
#include <algorithm>

#include "../axes.h"
#include "../builders.h"

namespace hlod::algsimp {
namespace {

Instruction pad_identity(const Site& at) {
  if (sizes(at.first) != at.shape.dimensions()) return {};
  const std::vector<PaddingDimension> padding = at.root.padding();
  const auto is_flush = [](PaddingDimension pad) { return pad.low == 0 && pad.high == 0; };
  return std::ranges::all_of(padding, is_flush) ? at.first : Instruction();
}

Instruction pad_of_same_value(const Site& at) {
  return same_value(at.first, at.second) ? filled(at, at.second) : Instruction();
}

Instruction pad_of_pad(const Site& at) {
  if (!is(at.first, kPad) || !same_value(at.second, at.first.operand(1))) return {};
  if (!are_small(peek(at.root, Attr::kPadding)) || !are_small(peek(at.first, Attr::kPadding))) {
    return {};
  }
  std::vector<PaddingDimension> padding = at.first.padding();
  const std::vector<PaddingDimension> outer = at.root.padding();
  for (size_t d = 0; d < padding.size(); ++d) {
    // What the inner pad crops must not come back, and the outer may not crop past it.
    if (std::min({padding[d].low, padding[d].high, outer[d].low, outer[d].high}) < 0) return {};
    const int64_t step = outer[d].interior + 1;
    padding[d] = {padding[d].low * step + outer[d].low, padding[d].high * step + outer[d].high,
                  (padding[d].interior + 1) * step - 1};
  }
  if (count(at.first.operand(0)) == 0) return {};
  return at.build.pad(at.first.operand(0), at.second, padding);
}

Instruction pad_to_slice(const Site& at) {
  if (at.shape.element_count() == 0 || at.shape.element_count() >= count(at.first)) return {};
  std::vector<SliceDimension> bounds;
  for (const PaddingDimension pad : at.root.padding()) {
    const int64_t size = sizes(at.first)[bounds.size()];
    if (pad.low > 0 || pad.high > 0 || (pad.interior != 0 && size > 1)) return {};
    bounds.push_back({-pad.low, size + pad.high});
  }
  return at.build.slice(at.first, bounds);
}

}  // namespace

Family pad_rules() {
  return {
      {"pad-identity",
       "a pad that adds and crops nothing goes",
       {kPad},
       Needs::kPlain,
       pad_identity},
      {"pad-of-same-value",
       "a pad of an array full of the padding value becomes a broadcast",
       {kPad},
       Needs::kPlain,
       pad_of_same_value},
      {"pad-of-pad", "two pads with one value become one", {kPad}, Needs::kPlain, pad_of_pad},
      {"pad-to-slice",
       "a pad that only crops becomes a slice",
       {kPad},
       Needs::kPlain,
       pad_to_slice},
  };
}

}  // namespace hlod::algsimp
