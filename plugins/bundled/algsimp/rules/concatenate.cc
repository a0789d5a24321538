// Concatenations.
#include <algorithm>
#include <utility>

#include "../axes.h"
#include "../builders.h"

namespace hlod::algsimp {
namespace {

int64_t axis_of(Instruction concatenate) { return concatenate.integer(Attr::kDimensions); }

bool any_operand(const Site& at, auto predicate) {
  for (size_t i = 0, n = at.root.operand_count(); i < n; ++i) {
    if (predicate(at.root.operand(i))) return true;
  }
  return false;
}

Instruction concatenate_one(const Site& at) { return at.second ? Instruction() : at.first; }

Instruction concatenate_empty(const Site& at) {
  const auto is_empty = [](Instruction part) { return count(part) == 0; };
  if (at.shape.element_count() == 0 || !any_operand(at, is_empty)) return {};
  std::vector<Instruction> parts = at.root.operands();
  std::erase_if(parts, is_empty);
  return rebuilt(at, at.root, parts);
}

Instruction concatenate_nested(const Site& at) {
  const auto is_nested = [&](Instruction part) {
    return part.is(kConcatenate) && part.operand_count() <= kMaxScannedOperands &&
           part.use_count() == 1 && dies(part) && axis_of(part) == axis_of(at.root) &&
           is_plain(part);
  };
  if (!any_operand(at, is_nested)) return {};
  std::vector<Instruction> parts;
  for (const Instruction part : at.root.operands()) {
    const std::vector<Instruction> inner = is_nested(part) ? part.operands() : std::vector{part};
    parts.insert(parts.end(), inner.begin(), inner.end());
  }
  return rebuilt(at, at.root, parts);
}

// Whether `next` takes up along `axis` where `slice` leaves off.
bool continues(Instruction slice, Instruction next, int64_t axis) {
  if (!slice.is(kSlice) || !next.is(kSlice) || slice.operand(0) != next.operand(0)) return false;
  if (!is_plain(slice) || !is_plain(next) || !are_small(peek(slice, Attr::kSlice))) return false;
  const std::vector<SliceDimension> a = slice.slice(), b = next.slice();
  for (int64_t d = 0; d < std::ssize(a); ++d) {
    const int64_t skipped = d == axis ? sizes(slice)[d] * a[d].stride : 0;
    if (b[d].start != a[d].start + skipped || b[d].stride != a[d].stride) return false;
  }
  return true;
}

// Replaces each run of two or more operands that `belong` together with `merge(first, last, size)`.
Instruction merge_runs(const Site& at, auto belong, auto merge) {
  Instruction before;
  const auto joins = [&](Instruction part) {
    const Instruction last = std::exchange(before, part);
    return last && belong(last, part);
  };
  if (at.shape.element_count() == 0 || !any_operand(at, joins)) return {};
  const std::vector<Instruction> parts = at.root.operands();
  const int64_t axis = axis_of(at.root);
  std::vector<Instruction> merged;
  for (size_t begin = 0, end = 0; begin < parts.size(); begin = end) {
    Ints dimensions = sizes(parts[begin]);
    for (end = begin + 1; end < parts.size() && belong(parts[end - 1], parts[end]); ++end) {
      dimensions[axis] += sizes(parts[end])[axis];
    }
    merged.push_back(end == begin + 1 ? parts[begin]
                                      : merge(parts[begin], parts[end - 1], dimensions));
  }
  return merged.size() == 1 ? merged[0] : rebuilt(at, at.root, merged);
}

Instruction concatenate_slices(const Site& at) {
  const int64_t axis = axis_of(at.root);
  return merge_runs(
      at, [&](Instruction a, Instruction b) { return continues(a, b, axis); },
      [&](Instruction first, Instruction last, IntSpan /*dimensions*/) {
        std::vector<SliceDimension> bounds = first.slice();
        bounds[axis].limit = last.slice()[axis].limit;
        return at.build.slice(first.operand(0), bounds);
      });
}

Instruction concatenate_broadcasts(const Site& at) {
  const int64_t axis = axis_of(at.root);
  const auto belong = [&](Instruction a, Instruction b) {
    return is(a, kBroadcast) && is(b, kBroadcast) && !contains(peek(a, Attr::kDimensions), axis) &&
           same_value(a.operand(0), b.operand(0)) && sizes(a.operand(0)) == sizes(b.operand(0)) &&
           a.dimensions() == b.dimensions();
  };
  return merge_runs(at, belong, [&](Instruction first, Instruction /*last*/, IntSpan dimensions) {
    return broadcast_to(at, first.operand(0), dimensions, first.dimensions());
  });
}

Instruction concatenate_repeated(const Site& at) {
  const int64_t axis = axis_of(at.root);
  if (!at.second || sizes(at.first)[axis] != 1 ||
      any_operand(at, [&](Instruction part) { return part != at.first; })) {
    return {};
  }
  const Ints kept = others(at.shape.rank(), {axis});
  return broadcast_to(at, reshaped(at, at.first, pick(sizes(at.first), kept)),
                      at.shape.dimensions(), kept);
}

Instruction concatenate_to_pad(const Site& at) {
  const size_t parts = at.root.operand_count();
  if (parts != 2 && parts != 3) return {};
  const Instruction last = at.root.operand(parts - 1);
  const auto is_border = [](Instruction x) { return is_uniform(x) && x.is(kBroadcast); };
  const bool in_front = is_border(at.first), behind = is_border(last) && (parts == 3 || !in_front);
  if (parts == 3 ? !(in_front && behind && same_value(at.first, last)) : !(in_front || behind)) {
    return {};
  }
  const int64_t axis = axis_of(at.root);
  std::vector<PaddingDimension> padding(at.shape.rank());
  padding[axis] = {in_front ? sizes(at.first)[axis] : 0, behind ? sizes(last)[axis] : 0};
  return at.build.pad(in_front ? at.second : at.first, scalar_in(at, in_front ? at.first : last),
                      padding);
}

}  // namespace

Family concatenate_rules() {
  return {
      {"concatenate-one",
       "a concatenation of one array goes",
       {kConcatenate},
       Needs::kNothing,
       concatenate_one},
      {"concatenate-empty",
       "a concatenation drops its empty parts",
       {kConcatenate},
       Needs::kPlain,
       concatenate_empty},
      {"concatenate-nested",
       "concatenations along one dimension become one",
       {kConcatenate},
       Needs::kPlain,
       concatenate_nested},
      {"concatenate-slices",
       "adjacent slices of one array become one slice",
       {kConcatenate},
       Needs::kPlain,
       concatenate_slices},
      {"concatenate-broadcasts",
       "adjacent broadcasts of one array become one broadcast",
       {kConcatenate},
       Needs::kPlain,
       concatenate_broadcasts},
      {"concatenate-repeated",
       "copies of one array that is one element thick become a broadcast",
       {kConcatenate},
       Needs::kPlain,
       concatenate_repeated},
      {"concatenate-to-pad",
       "a concatenation with a border of one value becomes a pad",
       {kConcatenate},
       Needs::kPlain,
       concatenate_to_pad},
  };
}

}  // namespace hlod::algsimp
