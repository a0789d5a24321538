// Dynamic slices and updates. Each clamps its own starts, so that the window fits.
#include <algorithm>

#include "../axes.h"
#include "../builders.h"
#include "../values.h"

namespace hlod::algsimp {
namespace {

// The window that a dynamic-slice reads or a dynamic-update-slice writes.
class Window {
 public:
  explicit Window(Instruction access)
      : access_(access),
        first_start_(access.is(kDynamicSlice) ? 1 : 2),
        whole_(sizes(access.operand(0))),
        extent_(sizes(first_start_ == 1 ? access : access.operand(1))) {}

  // The old form has all its starts in one vector.
  bool has_scalar_starts() const {
    return whole_.empty() || access_.operand(first_start_).shape().is_scalar();
  }
  size_t rank() const { return whole_.size(); }
  int64_t extent(size_t d) const { return extent_[d]; }
  int64_t slack(size_t d) const { return whole_[d] - extent_[d]; }
  Instruction start(size_t d) const { return access_.operand(first_start_ + d); }

  // After clamping.
  std::optional<int64_t> known_start(size_t d) const {
    const Range range = range_of(start(d));
    const Wide low = std::clamp<Wide>(range.low, 0, slack(d));
    if (low != std::clamp<Wide>(range.high, 0, slack(d))) return std::nullopt;
    return static_cast<int64_t>(low);
  }
  bool is_known() const {
    if (!has_scalar_starts()) return false;
    for (size_t d = 0; d < rank(); ++d) {
      if (!known_start(d)) return false;
    }
    return true;
  }

  // Both are windows on arrays of the same dimensions.
  bool coincides_with(const Window& other) const {
    if (extent_ != other.extent_ || !has_scalar_starts() || !other.has_scalar_starts())
      return false;
    for (size_t d = 0; d < rank(); ++d) {
      if (start(d) == other.start(d)) continue;
      if (!known_start(d) || known_start(d) != other.known_start(d)) return false;
    }
    return true;
  }

 private:
  Instruction access_;
  size_t first_start_;
  IntSpan whole_, extent_;
};

Instruction known_starts(const Site& at) {
  const Window window(at.root);
  if (!window.is_known()) return {};
  std::vector<SliceDimension> bounds;
  for (size_t d = 0; d < window.rank(); ++d) {
    const int64_t start = *window.known_start(d);
    bounds.push_back({start, start + window.extent(d)});
  }
  return at.build.slice(at.first, bounds);
}

Instruction slice_of_update(const Site& at) {
  if (!is(at.first, kDynamicUpdateSlice)) return {};
  return Window(at.root).coincides_with(Window(at.first)) ? at.first.operand(1) : Instruction();
}

// Two slices, each of which takes the whole of every dimension that the other cuts.
Instruction crossed_dynamic_slices(const Site& at) {
  if (!is(at.first, kDynamicSlice)) return {};
  const Window outer(at.root), inner(at.first);
  if (outer.rank() == 0 || !outer.has_scalar_starts() || !inner.has_scalar_starts()) return {};
  if (outer.start(0).type() != inner.start(0).type()) return {};
  std::vector<Instruction> operands = {at.first.operand(0)};
  for (size_t d = 0; d < outer.rank(); ++d) {
    if (outer.slack(d) != 0 && inner.slack(d) != 0) return {};
    operands.push_back(outer.slack(d) != 0 ? outer.start(d) : inner.start(d));
  }
  return rebuilt(at, at.root, operands);
}

// A start does not matter where the window is as long as the array, and needs no clamp of its own.
Instruction simpler_start(const Site& at, const Window& window, size_t d) {
  const Instruction start = window.start(d);
  if (start.is(kConstant)) return start;
  if (window.slack(d) == 0) return at.build.scalar(start.type(), 0);
  Instruction low, x, high;
  if (match(start, plain(kClamp, &low, &x, &high)) && range_of(low).high <= 0 &&
      range_of(high).low >= window.slack(d)) {
    return x;
  }
  return start;
}

Instruction needless_start(const Site& at) {
  const Window window(at.root);
  if (!window.has_scalar_starts()) return {};
  std::vector<Instruction> operands;
  for (size_t d = 0; d < window.rank(); ++d) {
    const Instruction start = simpler_start(at, window, d);
    if (start == window.start(d)) continue;
    if (operands.empty()) operands = at.root.operands();
    operands[operands.size() - window.rank() + d] = start;
  }
  return operands.empty() ? Instruction() : rebuilt(at, at.root, operands);
}

Instruction update_everything(const Site& at) {
  return sizes(at.second) == at.shape.dimensions() ? at.second : Instruction();
}

Instruction update_with_same(const Site& at) {
  if (is_uniform(at.first) && same_value(at.first, at.second)) return at.first;
  if (!is(at.second, kDynamicSlice) || at.second.operand(0) != at.first) return {};
  return Window(at.root).coincides_with(Window(at.second)) ? at.first : Instruction();
}

Instruction update_overwritten(const Site& at) {
  if (!is(at.first, kDynamicUpdateSlice) || !dies(at.first)) return {};
  if (!Window(at.root).coincides_with(Window(at.first))) return {};
  std::vector<Instruction> operands = at.root.operands();
  operands[0] = at.first.operand(0);
  return rebuilt(at, at.root, operands);
}

Instruction update_to_pad(const Site& at) {
  if (!is_uniform(at.first)) return {};
  const Window window(at.root);
  if (window.rank() == 0 || !window.is_known()) return {};
  std::vector<PaddingDimension> padding;
  for (size_t d = 0; d < window.rank(); ++d) {
    const int64_t start = *window.known_start(d);
    padding.push_back({start, window.slack(d) - start});
  }
  return at.build.pad(at.second, scalar_in(at, at.first), padding);
}

}  // namespace

Family dynamic_slice_rules() {
  return {
      {"dynamic-slice-identity",
       "a dynamic slice of everything goes",
       {kDynamicSlice},
       Needs::kPlain,
       operand_if_same_size},
      {"slice-of-update",
       "reading back what was just written gives the update",
       {kDynamicSlice},
       Needs::kPlain,
       slice_of_update},
      {"known-starts",
       "a dynamic slice with known starts becomes a slice",
       {kDynamicSlice},
       Needs::kPlain,
       known_starts},
      {"crossed-dynamic-slices",
       "dynamic slices along different dimensions become one",
       {kDynamicSlice},
       Needs::kPlain,
       crossed_dynamic_slices},
      {"update-everything",
       "an update of the whole array becomes the update",
       {kDynamicUpdateSlice},
       Needs::kPlain,
       update_everything},
      {"update-with-same",
       "writing what is already there goes",
       {kDynamicUpdateSlice},
       Needs::kPlain,
       update_with_same},
      {"update-overwritten",
       "an update that the next one overwrites goes",
       {kDynamicUpdateSlice},
       Needs::kPlain,
       update_overwritten},
      {"update-to-pad",
       "an update of a uniform array at known starts becomes a pad",
       {kDynamicUpdateSlice},
       Needs::kPlain,
       update_to_pad},
      {"needless-start",
       "a start loses the arithmetic that clamping makes irrelevant",
       {kDynamicSlice, kDynamicUpdateSlice},
       Needs::kPlain,
       needless_start},
  };
}

}  // namespace hlod::algsimp
