// Arithmetic on lists of dimensions.
#pragma once

#include <optional>

#include "rule.h"

namespace hlod::algsimp {

// list[i] for each i in `places`.
Ints pick(IntSpan list, IntSpan places);
// The dimensions below `rank` that are not listed, in order.
Ints others(int64_t rank, IntSpan listed);
// Where `value` is in the list, or -1.
int64_t place_of(IntSpan list, int64_t value);
inline bool contains(IntSpan list, int64_t value) { return place_of(list, value) >= 0; }
Ints joined(IntSpan front, IntSpan back);

// The dimension that a reshape turns dimension `d` into, if it neither splits nor merges it.
// `d` has more than one element, and the array is not empty.
std::optional<int64_t> after_reshape(IntSpan from, IntSpan to, int64_t d);
// The increasing `dimensions` of a broadcast from `from` to `to`, given where those with more than
// one element must go. The others go wherever there is a dimension of size 1 for them.
std::optional<Ints> complete_mapping(IntSpan from, IntSpan to, Ints wanted);

// Sizes, offsets and strides below this can be added, and multiplied in pairs, without overflow.
bool are_small(IntSpan numbers);

}  // namespace hlod::algsimp
