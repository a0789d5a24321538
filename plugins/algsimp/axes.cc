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
    if (place_of(listed, d) < 0) rest.push_back(d);
  }
  return rest;
}

int64_t place_of(IntSpan list, int64_t value) {
  const int64_t* found = std::ranges::find(list, value);
  return found == list.end() ? -1 : found - list.begin();
}

Ints inverse(IntSpan permutation) {
  Ints result(permutation.size());
  for (int64_t d = 0; d < std::ssize(permutation); ++d) result[permutation[d]] = d;
  return result;
}

Ints joined(IntSpan front, IntSpan back) {
  Ints both = front;
  both.insert(both.end(), back.begin(), back.end());
  return both;
}

bool same_but_for_ones(IntSpan a, IntSpan b) {
  for (size_t i = 0, j = 0;; ++i, ++j) {
    while (i < a.size() && a[i] == 1) ++i;
    while (j < b.size() && b[j] == 1) ++j;
    if (i == a.size() || j == b.size()) return i == a.size() && j == b.size();
    if (a[i] != b[j]) return false;
  }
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

bool are_modest(IntSpan numbers) {
  constexpr int64_t kLimit = int64_t{1} << 30;
  return std::ranges::all_of(numbers, [](int64_t n) { return -kLimit < n && n < kLimit; });
}

}  // namespace hlod::algsimp
