// Dense storage for nodes that also stand in ordered lists.
#pragma once

#include <array>
#include <cstdint>
#include <iterator>
#include <memory>
#include <vector>

#include "support/id.h"

namespace hlod {

template <typename Key>
struct OrderedList {
  Key first, last;
  uint32_t size = 0;
};

// Nodes never move in memory. Within a list, labels increase, so two nodes compare in constant
// time; an insertion takes a label from the gap and only relabels its neighbours when none is left.
template <typename Key, typename Node>
class OrderedTable {
 public:
  using List = OrderedList<Key>;

  // The keys of a list. The current node may be removed while iterating.
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Key;
    using difference_type = std::ptrdiff_t;
    using pointer = const Key*;
    using reference = Key;

    Iterator() = default;
    Iterator(const OrderedTable* table, Key key)
        : table_(table), key_(key), next_(key ? table->next(key) : Key{}) {}
    Key operator*() const { return key_; }
    Iterator& operator++() { return *this = Iterator(table_, next_); }
    void operator++(int) { ++*this; }
    bool operator==(const Iterator& other) const { return key_ == other.key_; }

   private:
    const OrderedTable* table_ = nullptr;
    Key key_, next_;
  };
  struct Range {
    Iterator first;
    Iterator begin() const { return first; }
    Iterator end() const { return {}; }
  };

  Node& operator[](Key key) { return slot(key).node; }
  const Node& operator[](Key key) const { return slot(key).node; }
  bool contains(Key key) const { return key.index < capacity() && slot(key).label != 0; }
  uint32_t capacity() const { return ids_.end(); }
  Key next(Key key) const { return slot(key).next; }
  Key previous(Key key) const { return slot(key).previous; }
  uint64_t label(Key key) const { return slot(key).label; }
  Range range(const List& list) const { return {Iterator(this, list.first)}; }

  Key allocate() {
    const Key key = ids_.allocate();
    if (key.index / kChunkSize == chunks_.size()) chunks_.push_back(std::make_unique<Chunk>());
    return key;
  }
  // For a key that is in no list.
  void release(Key key) { ids_.release(key); }

  // Inserts ahead of `before`, or at the end if that is none.
  void link(List& list, Key key, Key before) {
    const Key after = before ? previous(before) : list.last;
    slot(key).previous = after;
    slot(key).next = before;
    (after ? slot(after).next : list.first) = key;
    (before ? slot(before).previous : list.last) = key;
    ++list.size;
    assign_label(key);
  }

  void unlink(List& list, Key key) {
    Slot& leaving = slot(key);
    (leaving.previous ? slot(leaving.previous).next : list.first) = leaving.next;
    (leaving.next ? slot(leaving.next).previous : list.last) = leaving.previous;
    leaving.label = 0;
    --list.size;
  }

 private:
  static constexpr uint32_t kChunkSize = 128;
  static constexpr uint64_t kGap = uint64_t{1} << 30;

  struct Slot {
    uint64_t label = 0;  // Zero outside any list.
    Key previous, next;
    Node node;
  };
  // An instruction so takes two lines of the processor's cache, not three.
  struct alignas(64) Chunk : std::array<Slot, kChunkSize> {};

  Slot& slot(Key key) { return (*chunks_[key.index / kChunkSize])[key.index % kChunkSize]; }
  const Slot& slot(Key key) const {
    return (*chunks_[key.index / kChunkSize])[key.index % kChunkSize];
  }

  // Widens a window to the right until its gap exceeds the square of its size, then spreads the
  // window evenly (Dietz and Sleator): logarithmic work per insertion, amortized.
  void assign_label(Key key) {
    const uint64_t low = previous(key) ? label(previous(key)) : 0;
    uint64_t count = 1;
    Key end = next(key);
    for (; end && label(end) - low <= count * count; end = next(end)) ++count;
    const uint64_t step = end ? (label(end) - low) / (count + 1) : kGap;
    uint64_t label = low;
    for (; key != end; key = next(key)) slot(key).label = label += step;
  }

  std::vector<std::unique_ptr<Chunk>> chunks_;
  IdPool<Key> ids_;
};

}  // namespace hlod
