// Transposes and reversals.
#include <algorithm>

#include "../axes.h"
#include "../builders.h"

namespace hlod::algsimp {
namespace {

Instruction transpose_identity(const Site& at) {
  return std::ranges::is_sorted(peek(at.root, Attr::kDimensions)) ? at.first : Instruction();
}

Instruction transpose_of_transpose(const Site& at) {
  if (!is(at.first, kTranspose)) return {};
  return at.build.transpose(at.first.operand(0), pick(at.first.dimensions(), at.root.dimensions()));
}

Instruction transpose_to_reshape(const Site& at) {
  const IntSpan from = sizes(at.first);
  int64_t last = -1;
  for (const int64_t d : peek(at.root, Attr::kDimensions)) {
    if (from[d] == 1) continue;
    if (d < last) return {};
    last = d;
  }
  return reshaped(at, at.first, at.shape.dimensions());
}

// The entries of `order` that name a dimension of size 1, or else those that do not.
Ints with_size_one(IntSpan order, IntSpan sizes, bool wanted) {
  Ints kept(order.begin(), order.end());
  std::erase_if(kept, [&](int64_t d) { return (sizes[d] == 1) != wanted; });
  return kept;
}

Instruction transpose_across_ones(const Site& at) {
  Instruction inner;
  if (!match(at.first, dying(plain(kReshape, m::bind(&inner, dying(plain(kTranspose))))))) {
    return {};
  }
  const Instruction x = inner.operand(0);
  const IntSpan from = sizes(x), middle = sizes(at.first);
  const Ints sources = with_size_one(inner.dimensions(), from, false);
  const Ints places = with_size_one(others(std::ssize(middle), {}), middle, false);
  if (pick(from, sources) != pick(middle, places)) return {};
  Ints permutation = with_size_one(inner.dimensions(), from, true);
  for (const int64_t d : with_size_one(at.root.dimensions(), middle, false)) {
    permutation.push_back(sources[place_of(places, d)]);
  }
  return reshaped(at, at.build.transpose(x, permutation), at.shape.dimensions());
}

// Whether reversing dimension `d` changes anything.
bool varies_along(Instruction x, int64_t d) {
  if (sizes(x)[d] <= 1) return false;
  if (is(x, kIota)) return x.integer(Attr::kIotaDimension) == d;
  return !is(x, kBroadcast) || contains(peek(x, Attr::kDimensions), d);
}

Instruction reverse_identity(const Site& at) {
  for (int64_t d = 0; d < at.shape.rank(); ++d) {
    if (contains(peek(at.root, Attr::kDimensions), d) && varies_along(at.first, d)) return {};
  }
  return at.first;
}

Instruction reverse_of_reverse(const Site& at) {
  if (!is(at.first, kReverse)) return {};
  const Ints outer = at.root.dimensions(), inner = at.first.dimensions();
  Ints once;
  for (int64_t d = 0; d < at.shape.rank(); ++d) {
    if (contains(outer, d) != contains(inner, d)) once.push_back(d);
  }
  return at.build.reverse(at.first.operand(0), once);
}

}  // namespace

Family transpose_rules() {
  return {
      {"transpose-identity",
       "a transpose that moves nothing goes",
       {kTranspose},
       Needs::kNothing,
       transpose_identity},
      {"transpose-of-transpose",
       "two transposes become one",
       {kTranspose},
       Needs::kPlain,
       transpose_of_transpose},
      {"transpose-to-reshape",
       "a transpose that moves only ones becomes a reshape",
       {kTranspose},
       Needs::kPlain,
       transpose_to_reshape},
      {"transpose-across-ones",
       "two transposes become one across a reshape that only adds or drops ones",
       {kTranspose},
       Needs::kPlain,
       transpose_across_ones,
       {kReshape}},
      {"reverse-identity",
       "a reversal of dimensions along which nothing varies goes",
       {kReverse},
       Needs::kPlain,
       reverse_identity},
      {"reverse-of-reverse",
       "two reversals become one, or none",
       {kReverse},
       Needs::kPlain,
       reverse_of_reverse},
  };
}

}  // namespace hlod::algsimp
