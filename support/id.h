// Typed 32-bit ids, and dense tables indexed by them.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/paged_table.h"

namespace hlod {

template <typename Tag>
struct Id {
  static constexpr uint32_t kNone = UINT32_MAX;
  uint32_t index = kNone;

  explicit operator bool() const { return index != kNone; }
  friend auto operator<=>(Id, Id) = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, Id id) {
    return Hash::combine(std::move(hash), id.index);
  }
};

// Hands out ids, those that were released first.
template <typename Key>
class IdPool {
 public:
  Key allocate() {
    if (free_.empty()) return Key{end_++};
    const Key key = free_.back();
    free_.pop_back();
    return key;
  }
  void release(Key key) { free_.push_back(key); }
  uint32_t end() const { return end_; }  // Every id is below it.

 private:
  std::vector<Key> free_;
  uint32_t end_ = 0;
};

// A value for every id. Writing grows the table; reading past its end gives the default.
template <typename Key, typename Value>
class SideTable {
 public:
  Value& operator[](Key key) {
    if (key.index >= values_.size()) values_.resize(size_t{key.index} + kStep);
    return values_[key.index];
  }

  const Value& get(Key key) const {
    static const Value kDefault{};
    return key.index < values_.size() ? values_[key.index] : kDefault;
  }

  // Leaves room to grow, so that the first insertion into a large module does not copy the table.
  void reserve(size_t count) { values_.reserve(count + count / 8 + kStep); }
  void clear() { values_.clear(); }

 private:
  static constexpr size_t kStep = 64;  // Ids mostly come in order.

  std::vector<Value> values_;
};

// A set of ids in insertion order. Clearing costs what it holds, not the size of the module.
template <typename Key>
class IdSet {
 public:
  bool insert(Key key) {
    if (present_.get(key)) return false;
    present_[key] = true;
    keys_.push_back(key);
    return true;
  }

  bool contains(Key key) const { return present_.get(key); }
  bool empty() const { return keys_.empty(); }
  const std::vector<Key>& keys() const { return keys_; }

  std::vector<Key> take() {
    for (Key key : keys_) present_[key] = false;
    return std::exchange(keys_, {});
  }

 private:
  PagedTable<Key, bool> present_;
  std::vector<Key> keys_;
};

}  // namespace hlod
