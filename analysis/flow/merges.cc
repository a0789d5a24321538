#include "analysis/flow/merges.h"

#include <algorithm>

namespace hlod {

// Around a loop, stale values would keep each other alive. So this clears every merge that the
// changed ones reach, and derives them again from what lies outside.
class Merges::Solver {
 public:
  explicit Solver(Merges& merges) : merges_(merges), inputs_(merges.inputs_) {}

  // Returns the merges that now stand for something else.
  std::vector<Slot> solve() {
    for (Slot slot : merges_.new_inputs_.keys()) collect(slot);
    std::ranges::reverse(region_);
    for (uint32_t i = 0; i < region_.size(); ++i) merges_.marks_[region_[i].slot] = kCleared + i;
    find_sole_definitions();
    replace_trivial_merges();

    std::vector<Slot> new_values;
    for (const Cleared& merge : region_) {
      const Slot value = find(merge.slot);
      if (value != merge.before || merges_.changed_kind_.contains(value))
        new_values.push_back(merge.slot);
      merges_.marks_[merge.slot] = kUnseen;
    }
    for (Slot slot : kept_) merges_.marks_[slot] = kUnseen;
    return new_values;
  }

 private:
  // A mark from kCleared up also gives the merge's place in the region.
  static constexpr uint32_t kUnseen = 0, kKept = 1, kCleared = 2;

  struct Cleared {
    Slot slot, before;
    // The inputs ahead of `unread` have all come to be `witness`, or the merge itself.
    SlotGraph::Edges unread;
    Slot witness;
    bool is_queued = false;
    std::vector<Slot> watchers;  // To be looked at again if this one is replaced.
  };

  bool is_merge(Slot slot) const { return merges_.origins_.is_merge(slot); }
  Cleared* cleared(Slot slot) {
    const uint32_t mark = merges_.marks_.get(slot);
    return mark >= kCleared ? &region_[mark - kCleared] : nullptr;
  }

  // A merge of two definitions is needed whatever else changes, so the search stops at it.
  bool stays_needed(Slot merge) const {
    if (merges_.changed_kind_.contains(merge) || merges_.value(merge) != merge) return false;
    Slot first;
    for (LinkId link : inputs_.in(merge)) {
      const Slot input = inputs_.from(link);
      if (input == kNothing || input == first || is_merge(input)) continue;
      if (first) return true;
      first = input;
    }
    return false;
  }

  // Depth first, so that the region reversed has inputs ahead of their users, cycles aside.
  void collect(Slot start) {
    enter(start);
    while (!path_.empty()) {
      auto& [slot, users] = path_.back();
      if (users == users.end()) {
        region_.push_back({slot, std::exchange(merges_.values_[slot], kNothing), inputs_.in(slot)});
        path_.pop_back();
      } else {
        const Slot user = inputs_.to(*users);
        ++users;
        enter(user);
      }
    }
  }

  void enter(Slot slot) {
    if (!is_merge(slot) || merges_.marks_.get(slot) != kUnseen) return;
    ++merges_.work_;
    merges_.marks_[slot] = kKept;
    if (stays_needed(slot)) {
      kept_.push_back(slot);
    } else {
      path_.emplace_back(slot, inputs_.out(slot));
    }
  }

  // A merge rises from nothing to one definition, and from there to itself, meaning several.
  bool raise(Slot merge, Slot input) {
    Slot& value = merges_.values_[merge];
    if (input == kNothing || input == value || value == merge) return false;
    value = value == kNothing && !is_merge(input) ? input : merge;
    return true;
  }

  void find_sole_definitions() {
    for (const Cleared& merge : region_) {
      for (LinkId link : inputs_.in(merge.slot))
        raise(merge.slot, merges_.value(inputs_.from(link)));
      queue_.push_back(merge.slot);
    }
    while (!queue_.empty()) {
      const Slot slot = queue_.back();
      queue_.pop_back();
      for (LinkId link : inputs_.out(slot)) {
        const Slot user = inputs_.to(link);
        if (cleared(user) != nullptr && raise(user, merges_.value(slot))) queue_.push_back(user);
      }
    }
  }

  void replace_trivial_merges() {
    for (Cleared& merge : region_) {
      examine(merge);
      while (!queue_.empty()) {
        Cleared& woken = *cleared(queue_.back());
        queue_.pop_back();
        woken.is_queued = false;
        examine(woken);
      }
    }
  }

  // Reads on until two inputs differ, and then waits for either to be replaced. Replacements only
  // make inputs equal, so none is read twice.
  void examine(Cleared& merge) {
    if (merges_.value(merge.slot) != merge.slot) return;
    Slot& witness = merge.witness;
    if (witness) witness = find(witness);
    if (witness == merge.slot) witness = {};
    for (; merge.unread != merge.unread.end(); ++merge.unread) {
      const Slot input = find(inputs_.from(*merge.unread));
      if (input == kNothing || input == merge.slot || input == witness) continue;
      if (witness) {
        watch(input, merge);
        return watch(witness, merge);
      }
      witness = input;
    }
    if (merges_.is_phi(merge.slot) && merges_.is_union(witness)) return watch(witness, merge);
    merges_.values_[merge.slot] = witness;
    for (Slot watcher : merge.watchers) {
      if (!std::exchange(cleared(watcher)->is_queued, true)) queue_.push_back(watcher);
    }
  }

  void watch(Slot input, const Cleared& watcher) {
    if (Cleared* merge = cleared(input)) merge->watchers.push_back(watcher.slot);
  }

  // Follows replacements to their end, and shortens the way for the next time.
  Slot find(Slot slot) {
    Slot end = slot;
    while (merges_.value(end) != end) end = merges_.value(end);
    while (slot != end) slot = std::exchange(merges_.values_[slot], end);
    return end;
  }

  Merges& merges_;
  const SlotGraph& inputs_;
  std::vector<Cleared> region_;
  std::vector<std::pair<Slot, SlotGraph::Edges>> path_;
  std::vector<Slot> kept_, queue_;
};

Merges::Changes Merges::update(const std::vector<LinkChange>& changes,
                               const std::vector<Slot>& moved) {
  count_phi_inputs(changes);
  for (const LinkChange& change : changes) {
    if ((change.kinds & Flow::kMerge) != 0) follow(change.link);
  }
  for (Slot slot : moved) {
    if (values_.get(slot)) values_[slot] = {};
    if (origins_.of(slot) == slot) changed_kind_.insert(slot);
    for (LinkId link : graph_.links().out(slot)) {
      if (graph_.is(link, Flow::kMerge)) follow(link);
    }
  }
  for (Slot slot : changed_kind_.keys()) {
    new_inputs_.insert(slot);
    for (LinkId link : inputs_.out(slot)) new_inputs_.insert(inputs_.to(link));
  }

  std::vector<Slot> new_values = Solver(*this).solve();
  for (Slot slot : new_values) {
    for (LinkId link : inputs_.out(slot)) new_inputs_.insert(inputs_.to(link));
    changed_kind_.insert(slot);
  }
  return {changed_kind_.take(), new_inputs_.take()};
}

// Additions go first, so that a phi whose only input is rewired never looks like a union.
void Merges::count_phi_inputs(const std::vector<LinkChange>& changes) {
  for (const LinkChange& change : changes) {
    if ((change.kinds & Flow::kPhi) == 0 || !change.is_added) continue;
    if (phi_inputs_[change.to]++ == 0) changed_kind_.insert(change.to);
  }
  for (const LinkChange& change : changes) {
    if ((change.kinds & Flow::kPhi) == 0 || change.is_added) continue;
    if (--phi_inputs_[change.to] == 0) changed_kind_.insert(change.to);
  }
}

// Brings the link's copy in `inputs_` up to date.
void Merges::follow(LinkId link) {
  const bool is_input = graph_.is(link, Flow::kValue | Flow::kMerge);
  const Slot from = is_input ? origins_.of(graph_.links().from(link)) : Slot{};
  const Slot to = is_input ? graph_.links().to(link) : Slot{};
  if (inputs_.from(link) == from && inputs_.to(link) == to) return;
  if (inputs_.contains(link)) new_inputs_.insert(inputs_.to(link));
  if (!is_input) return inputs_.erase(link);
  inputs_.set(link, from, to);
  new_inputs_.insert(to);
}

}  // namespace hlod
