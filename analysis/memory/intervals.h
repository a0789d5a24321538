// When a buffer is in use.
#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <memory>

#include "analysis/memory/trace.h"

namespace hlod {

// A time over which a buffer holds one content: `first` begins it and `last` ends it.
struct Interval {
  Time begin = 0, end = 0;
  ValueId first, last;
};

// Sorted and disjoint. Most buffers have one, and some have tens of thousands that come in any
// order, so a list that grows long becomes a tree.
class Intervals {
 public:
  size_t size() const { return many_ ? many_->size() : few_.size(); }

  void clear() {
    few_.clear();
    many_.reset();
  }
  // Joins it with those that it overlaps.
  void add(Interval interval);
  // Of the interval that ends at `from`, if there is one. It must keep clear of the next.
  bool move_end(Time from, Time to);

  // The first that overlaps the given times and satisfies `matches`, or null.
  const Interval* find(Time begin, Time end, auto matches) const {
    const auto search = [&](const auto& list) -> const Interval* {
      for (auto at = first_reaching(list, begin); at != list.end() && at->begin <= end; ++at) {
        if (matches(*at)) return &*at;
      }
      return nullptr;
    };
    return many_ ? search(*many_) : search(few_);
  }
  const Interval* find(auto matches) const { return find(0, UINT32_MAX, matches); }
  void for_each(auto visit) const {
    find([&](const Interval& interval) { return visit(interval), false; });
  }

 private:
  struct ByEnd {
    bool operator()(const Interval& a, const Interval& b) const { return a.end < b.end; }
  };
  using List = absl::InlinedVector<Interval, 1>;
  using Tree = absl::btree_set<Interval, ByEnd>;

  static List::const_iterator first_reaching(const List& list, Time time) {
    return std::ranges::lower_bound(list, time, {}, &Interval::end);
  }
  static Tree::const_iterator first_reaching(const Tree& tree, Time time) {
    return tree.lower_bound(Interval{.end = time});
  }

  List few_;
  std::unique_ptr<Tree> many_;
};

}  // namespace hlod
