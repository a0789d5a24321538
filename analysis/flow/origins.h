#pragma once

#include <cstdint>
#include <vector>

#include "analysis/flow/flow_graph.h"

namespace hlod {

// Follows plain forwarding back to where it starts: at a definition, or at a merge, which is a
// slot with any number of sources. A slot holds whatever its origin holds, and stores no set.
// Every cycle of links passes through a merge, so what is followed here is a forest.
class Origins {
 public:
  // Along the links of one kind, Flow::kValue or Flow::kPointer.
  Origins(const FlowGraph& graph, Flow::Kind kind) : graph_(graph), kind_(kind) {}

  // Returns the slots that have another origin, or have begun or ceased to be merges.
  std::vector<Slot> update(const std::vector<LinkChange>& changes);

  Slot of(Slot slot) const {
    const Slot origin = origins_.get(slot);
    return origin ? origin : slot;
  }
  bool is_merge(Slot slot) const { return origins_.get(slot) == slot; }
  uint64_t work() const { return work_; }

 private:
  LinkId source_link(Slot slot) const;
  void derive(Slot slot);
  void assign(Slot slot, Slot origin);

  const FlowGraph& graph_;
  const Flow::Kind kind_;
  PagedTable<Slot, Slot> origins_;  // None for a definition, itself for a merge.
  uint64_t work_ = 0;

  // Of the update in progress.
  PagedTable<Slot, bool> is_pending_;
  std::vector<Slot> path_, descendants_, moved_;
};

}  // namespace hlod
