#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace hlod {

// A value for every id, like SideTable, in pages that are made on the first write. Stretches of
// the module that an analysis has nothing to say about take no memory, growing copies nothing,
// and references stay valid.
template <typename Key, typename Value>
class PagedTable {
 public:
  Value& operator[](Key key) {
    const size_t page = key.index / kPageSize;
    if (page >= pages_.size()) pages_.resize(page + 1);
    if (!pages_[page]) pages_[page] = std::make_unique<Page>();
    return (*pages_[page])[key.index % kPageSize];
  }

  const Value& get(Key key) const {
    static const Value kDefault{};
    const size_t page = key.index / kPageSize;
    return page < pages_.size() && pages_[page] ? (*pages_[page])[key.index % kPageSize] : kDefault;
  }

 private:
  static constexpr uint32_t kPageSize = 256;
  using Page = std::array<Value, kPageSize>;

  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace hlod
