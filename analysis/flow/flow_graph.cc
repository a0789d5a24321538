#include "analysis/flow/flow_graph.h"

#include <algorithm>

namespace hlod {

std::vector<LinkChange> FlowGraph::update(const ChangeSet& changes) {
  bool is_entry_stale = changes.header || changes.everything;
  for (InstructionId id : find_stale(changes, is_entry_stale)) {
    if (module_.contains(id)) describe(id);
    if (!flows_.empty() || first_links_.get(id)) replace_links(first_links_[id]);
  }
  if (is_entry_stale) {
    append_entry_flows(module_, flows_);
    replace_links(first_entry_link_);
  }
  return std::exchange(changed_, {});
}

// An instruction's flows depend on itself, on the tuple structure of its operands, on the roots,
// parameters and in-place pairs of its callees, and on whether its computation is sequential.
std::vector<InstructionId> FlowGraph::find_stale(const ChangeSet& changes, bool& is_entry_stale) {
  const std::vector<ComputationId> reclassified = calls_.update(changes);
  const std::vector<InstructionId> fusions = in_place_.update(changes, reclassified);
  if (changes.everything) {
    for (InstructionId id : changes.instructions) slots_.update(module_, id);
    return changes.instructions;
  }

  for (InstructionId id : changes.instructions) {
    stale_.insert(id);
    if (!slots_.update(module_, id) || !module_.contains(id)) continue;
    for (const Use& use : module_.uses(id)) stale_.insert(use.user);
    if (module_.is_root(id) || module_[id].opcode == Opcode::kParameter) {
      stale_interfaces_.insert(module_.parent(id));
    }
  }
  for (InstructionId id : fusions) stale_.insert(id);
  for (ComputationId id : reclassified) {
    for (InstructionId site : calls_.call_sites(id)) stale_.insert(site);
  }
  for (ComputationId id : changes.computations) stale_interfaces_.insert(id);
  for (ComputationId id : stale_interfaces_.take()) {
    is_entry_stale |= id == module_.entry();
    if (!module_.contains(id)) continue;
    for (const Use& caller : module_.callers(id)) stale_.insert(caller.user);
  }

  // In the order of the text, a change reaches each position of a chain once.
  std::vector<InstructionId> stale = stale_.take();
  const auto live =
      std::partition(stale.begin(), stale.end(), [&](auto id) { return !module_.contains(id); });
  std::sort(live, stale.end(), [&](auto a, auto b) { return module_.precedes(a, b); });
  return stale;
}

void FlowGraph::describe(InstructionId id) {
  ++work_;
  append_flows(module_, calls_, id, flows_);
  for (const auto [output, operand, node] : in_place_.pairs(id)) {
    flows_.push_back({{module_[id].operands[operand], node}, {id, output}, 1, Flow::kMustAlias});
  }
}

// Compares the list with `flows_` link by link, so that only the differences go any further.
void FlowGraph::replace_links(LinkId& first) {
  LinkId* place = &first;
  for (const Flow& flow : flows_) {
    const Slot first_from = slots_.at(flow.from);
    const Slot first_to = slots_.at(flow.to);
    for (uint32_t i = 0; i < flow.count; ++i) {
      const Slot from{first_from.index + i};
      const Slot to{first_to.index + i};
      const LinkId old = *place;
      if (graph_.from(old) != from || graph_.to(old) != to || links_.get(old).kinds != flow.kinds) {
        const LinkId rest = old ? remove_link(old) : LinkId{};
        *place = add_link(from, to, flow.kinds);
        links_[*place].next = rest;
      }
      place = &links_[*place].next;
    }
  }
  while (*place) *place = remove_link(*place);
  flows_.clear();
}

LinkId FlowGraph::add_link(Slot from, Slot to, uint8_t kinds) {
  const LinkId link = first_free_link_ ? first_free_link_ : LinkId{link_count_++};
  first_free_link_ = links_[link].next;
  links_[link].kinds = kinds;
  graph_.set(link, from, to);
  changed_.push_back({link, to, kinds, true});
  return link;
}

// Returns the link that followed it.
LinkId FlowGraph::remove_link(LinkId link) {
  const Link old = std::exchange(links_[link], {std::exchange(first_free_link_, link), 0});
  changed_.push_back({link, graph_.to(link), old.kinds, false});
  graph_.erase(link);
  return old.next;
}

std::vector<Position> FlowGraph::positions(const std::vector<Slot>& slots) const {
  std::vector<Position> positions;
  positions.reserve(slots.size());
  for (Slot slot : slots) positions.push_back(slots_.position(slot));
  sort_positions(module_, positions);
  return positions;
}

}  // namespace hlod
