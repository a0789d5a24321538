#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>
#include <vector>

namespace hlod {

// Fetches each key once, which is several times faster where keys lie in large tables. It is
// stable.
template <typename Item>
void sort_by_key(std::vector<Item>& items, auto key_of) {
  if (items.size() < 2) return;
  using Keyed = std::pair<std::invoke_result_t<decltype(key_of), Item>, Item>;
  std::vector<Keyed> keyed;
  keyed.reserve(items.size());
  for (const Item& item : items) keyed.emplace_back(key_of(item), item);
  std::ranges::stable_sort(keyed, {}, &Keyed::first);
  std::ranges::transform(keyed, items.begin(), &Keyed::second);
}

}  // namespace hlod
