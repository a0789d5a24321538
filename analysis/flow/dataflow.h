// What each position may hold, with and without SSA phis.
#pragma once

#include <vector>

#include "analysis/flow/flow_graph.h"
#include "analysis/flow/merges.h"
#include "analysis/flow/origins.h"

namespace hlod {

// A set is named by a slot: kNothing, a definition, or a merge, which is the union of the sets
// that its inputs name. In SSA form a phi counts as a definition. So one structure serves both
// forms, and sets that overlap share their common part.
class Dataflow {
 public:
  explicit Dataflow(const FlowGraph& graph)
      : graph_(graph), origins_(graph, Flow::kValue), merges_(graph, origins_) {}

  struct Changes {
    std::vector<Slot> moved;
    Merges::Changes merges;
  };
  Changes update(const std::vector<LinkChange>& changes);

  const FlowGraph& graph() const { return graph_; }
  const Origins& origins() const { return origins_; }
  const Merges& merges() const { return merges_; }

  Slot set_at(Slot slot) const { return merges_.value(origins_.of(slot)); }
  // Calls `visit` with each set of which a merge is the union.
  template <typename Visit>
  void for_each_input(Slot merge, Visit visit) const {
    const SlotGraph& inputs = merges_.inputs();
    for (LinkId link : inputs.in(merge)) {
      if (const Slot set = merges_.value(inputs.from(link)); set != kNothing) visit(set);
    }
  }

  // Whether the slot defines an SSA value, be it a phi.
  bool defines(Slot slot) const {
    return slot != kNothing && set_at(slot) == slot && !merges_.is_union(slot);
  }
  // In no particular order.
  std::vector<Slot> values(Slot slot) const { return members(set_at(slot), false); }
  std::vector<Slot> ssa_values(Slot slot) const { return members(set_at(slot), true); }

 private:
  std::vector<Slot> members(Slot set, bool keep_phis) const;

  const FlowGraph& graph_;
  Origins origins_;
  Merges merges_;
};

}  // namespace hlod
