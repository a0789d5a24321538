#include "axes.h"

#include <algorithm>

namespace hlod::algsimp {

Ints pick(IntSpan list, IntSpan places) {
  Ints picked;
  picked.reserve(places.size());
  for (const int64_t place : places) picked.push_back(list[place]);
  return picked;
}

Ints others(int64_t rank, IntSpan listed) {
  Ints rest;
  for (int64_t d = 0; d < rank; ++d) {
    if (!contains(listed, d)) rest.push_back(d);
  }
  return rest;
}

int64_t place_of(IntSpan list, int64_t value) {
  const int64_t* found = std::ranges::find(list, value);
  return found == list.end() ? -1 : found - list.begin();
}

Ints joined(IntSpan front, IntSpan back) {
  Ints both = front;
  both.insert(both.end(), back.begin(), back.end());
  return both;
}

std::optional<int64_t> after_reshape(IntSpan from, IntSpan to, int64_t d) {
  int64_t before = 1;
  for (int64_t i = 0; i < d; ++i) before *= from[i];
  int64_t passed = 1;
  for (int64_t i = 0; i < std::ssize(to) && passed <= before; passed *= to[i++]) {
    if (passed == before && to[i] == from[d]) return i;
  }
  return std::nullopt;
}

std::optional<Ints> complete_mapping(IntSpan from, IntSpan to, Ints wanted) {
  int64_t next = 0;
  for (size_t d = 0; d < from.size(); ++d) {
    if (from[d] == 1) {
      while (next < std::ssize(to) && to[next] != 1) ++next;
      wanted[d] = next;
    }
    if (wanted[d] < next || wanted[d] >= std::ssize(to)) return std::nullopt;
    next = wanted[d] + 1;
  }
  return wanted;
}

bool are_small(IntSpan numbers) {
  constexpr int64_t kLimit = int64_t{1} << 30;
  return std::ranges::all_of(numbers, [](int64_t n) { return -kLimit < n && n < kLimit; });
}

}  // namespace hlod::algsimp
