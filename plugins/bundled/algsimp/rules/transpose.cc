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
