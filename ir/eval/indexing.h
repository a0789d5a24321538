// Walking and copying the elements of row-major arrays.
#pragma once

#include <algorithm>
#include <initializer_list>

#include "ir/core/literal.h"

namespace hlod::eval {

// The elements at `offset` + index · `strides`.
struct View {
  int64_t offset = 0;
  Ints strides;
};

Ints strides_of(IntSpan sizes);  // Row-major. All zero for an empty array.
inline Ints strides_of(const Literal& array) { return strides_of(array.shape().dimensions()); }
int64_t product(IntSpan sizes);
int64_t offset_of(IntSpan index, IntSpan strides);

Ints pick(IntSpan values, IntSpan positions);  // values[positions[i]]
Ints joined(std::initializer_list<IntSpan> lists);
Ints other_dimensions(int64_t rank, IntSpan excluded);  // In order.
Ints inverse_permutation(IntSpan permutation);
// The dimensions in the order in which the layout nests them, outermost first.
Ints major_to_minor(const Shape& shape);

// In row-major order.
template <typename Visit>
void for_each_index(IntSpan sizes, Visit visit) {
  if (std::ranges::find(sizes, 0) != sizes.end()) return;
  Ints index(sizes.size());
  for (size_t d = 1; d > 0;) {
    visit(IntSpan(index));
    for (d = index.size(); d > 0 && ++index[d - 1] == sizes[d - 1]; --d) index[d - 1] = 0;
  }
}

Ints progression(int64_t first, int64_t step, int64_t count);
// Each of `outer` plus each of `inner`, in row-major order.
Ints outer_sum(IntSpan outer, IntSpan inner);
// Where the elements lie whose index is zero outside `dimensions`, in row-major order of those.
Ints offsets_along(const Shape& shape, IntSpan dimensions);
Ints offsets_of(IntSpan sizes, IntSpan strides);

// Element `i` as an index: a u64 too large for int64_t stays large.
int64_t index_at(const Literal& array, int64_t i);

// The arrays of these have one element type.
void copy_block(const Literal& from, const View& source, Literal& to, const View& target,
                IntSpan sizes);
Literal extract(const Literal& from, const View& source, const Shape& shape);
Literal transposed(const Literal& array, IntSpan permutation);
Literal filled(const Shape& shape, const Literal& scalar);
// Cut, or padded with zeros, at the high end.
Literal resized(const Literal& array, IntSpan sizes);

}  // namespace hlod::eval
