#pragma once

#include <iterator>

namespace hlod {

// For a range-based `for`. Clang before 16 cannot compile libstdc++'s views.
template <typename List>
auto reversed(const List& list) {
  struct Range {
    std::reverse_iterator<decltype(list.begin())> first, last;
    auto begin() const { return first; }
    auto end() const { return last; }
  };
  return Range{std::reverse_iterator(list.end()), std::reverse_iterator(list.begin())};
}

}  // namespace hlod
