#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

namespace hlod {

// A value for every id, like SideTable, in pages that are made on the first write. Stretches of
// ids that nothing is said about take no memory, growing copies nothing, and references stay valid.
template <typename Key, typename Value>
class PagedTable {
 public:
  Value& operator[](Key key) {
    const size_t page = key.index / kPageSize;
    if (page >= pages_.size() || !pages_[page]) add_page(page);
    return (*pages_[page])[key.index % kPageSize];
  }

  const Value& get(Key key) const {
    const size_t page = key.index / kPageSize;
    return page < pages_.size() && pages_[page] ? (*pages_[page])[key.index % kPageSize] : blank_;
  }

 private:
  static constexpr uint32_t kPageSize =
      std::min<size_t>(256, std::bit_floor(16384 / sizeof(Value)));
  using Page = std::array<Value, kPageSize>;

  [[gnu::noinline]] void add_page(size_t page) {
    if (page >= pages_.size()) pages_.resize(page + 1);
    pages_[page] = std::make_unique<Page>();
  }

  std::vector<std::unique_ptr<Page>> pages_;
  Value blank_{};
};

}  // namespace hlod
