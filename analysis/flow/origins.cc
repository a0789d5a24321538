#include "analysis/flow/origins.h"

namespace hlod {

std::vector<Slot> Origins::update(const std::vector<LinkChange>& changes) {
  for (const LinkChange& change : changes) {
    if ((change.kinds & kind_) != 0) is_pending_[change.to] = true;
  }
  for (const LinkChange& change : changes) {
    if (is_pending_.get(change.to)) derive(change.to);
  }
  return std::exchange(moved_, {});
}

LinkId Origins::source_link(Slot slot) const {
  for (LinkId link : graph_.links().in(slot)) {
    if (graph_.is(link, kind_)) return link;
  }
  return {};
}

// Climbs past the pending slots above this one, and gives them all the origin that it finds.
void Origins::derive(Slot slot) {
  while (is_pending_.get(slot)) {
    is_pending_[slot] = false;
    const LinkId link = source_link(slot);
    if (!link || graph_.is(link, Flow::kMerge)) {
      assign(slot, link ? slot : Slot{});
      break;
    }
    path_.push_back(slot);
    slot = graph_.links().from(link);
  }
  const Slot origin = of(slot);
  for (; !path_.empty(); path_.pop_back()) assign(path_.back(), origin);
}

// Pushes a new origin down the tree, until a slot already has it.
void Origins::assign(Slot slot, Slot origin) {
  ++work_;
  if (origins_.get(slot) == origin) return;
  const Slot before = of(slot);
  origins_[slot] = origin;
  moved_.push_back(slot);
  origin = of(slot);
  if (origin != before) descendants_.push_back(slot);
  while (!descendants_.empty()) {
    const Slot parent = descendants_.back();
    descendants_.pop_back();
    for (LinkId link : graph_.links().out(parent)) {
      const Slot child = graph_.links().to(link);
      if (!graph_.is(link, kind_) || graph_.is(link, Flow::kMerge)) continue;
      if (is_pending_.get(child) || origins_.get(child) == origin) continue;
      ++work_;
      origins_[child] = origin;
      moved_.push_back(child);
      descendants_.push_back(child);
    }
  }
}

}  // namespace hlod
