#pragma once

#include <iterator>

namespace hlod {

// For a range-based `for`. Clang before 16 cannot compile libstdc++'s views.
template <typename List>
auto reversed(const List& list) {
  struct Range {
    decltype(std::rbegin(list)) first, last;
    auto begin() const { return first; }
    auto end() const { return last; }
  };
  return Range{std::rbegin(list), std::rend(list)};
}

}  // namespace hlod
