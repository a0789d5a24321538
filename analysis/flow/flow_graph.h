// The flows of a whole module as a graph of slots, kept current. All that is derived from it knows
// only slots and links, and so is untouched by whatever is wrong with the module.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/flow/call_graph.h"
#include "analysis/flow/forwarding.h"
#include "analysis/flow/in_place.h"
#include "analysis/flow/slot_graph.h"
#include "analysis/flow/slots.h"

namespace hlod {

// A link is one node's share of a flow. Its id may have been used again by the time that this is
// read.
struct LinkChange {
  LinkId link;
  Slot to;
  uint8_t kinds = 0;
  bool is_added = false;
};

class FlowGraph {
 public:
  explicit FlowGraph(const Module& module)
      : module_(module), calls_(module), in_place_(module, calls_) {}

  // Returns the links that came and went, in order.
  std::vector<LinkChange> update(const ChangeSet& changes);

  const Module& module() const { return module_; }
  const CallGraph& calls() const { return calls_; }
  const InPlace& in_place() const { return in_place_; }
  const Slots& slots() const { return slots_; }
  const SlotGraph& links() const { return graph_; }
  // Whether the link exists and is of all these kinds.
  bool is(LinkId link, uint8_t kinds) const { return (links_.get(link).kinds & kinds) == kinds; }
  // In the order of the text.
  std::vector<Position> positions(const std::vector<Slot>& slots) const;
  // Instructions described so far.
  uint64_t work() const { return work_; }

 private:
  struct Link {
    LinkId next;  // Of the same instruction, or in the free list.
    uint8_t kinds = 0;
  };

  std::vector<InstructionId> find_stale(const ChangeSet& changes, bool& is_entry_stale);
  void describe(InstructionId id);
  void replace_links(LinkId& first);
  LinkId add_link(Slot from, Slot to, uint8_t kinds);
  LinkId remove_link(LinkId link);

  const Module& module_;
  CallGraph calls_;
  InPlace in_place_;
  Slots slots_;
  SlotGraph graph_;
  PagedTable<LinkId, Link> links_;
  PagedTable<InstructionId, LinkId> first_links_;
  LinkId first_entry_link_, first_free_link_;
  uint32_t link_count_ = 0;
  uint64_t work_ = 0;

  // Of the update in progress.
  IdSet<InstructionId> stale_;
  IdSet<ComputationId> stale_interfaces_;
  std::vector<Flow> flows_;
  std::vector<LinkChange> changed_;
};

}  // namespace hlod
