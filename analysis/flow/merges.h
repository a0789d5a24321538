// Decides which merges are needed: SSA's phi elimination, for phis and plain unions alike.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/flow/origins.h"
#include "analysis/flow/slot_graph.h"

namespace hlod {

// A merge is replaced
//  - by a definition, if that is the only one which reaches it, through any other merges;
//  - by its input, if all its inputs other than itself have come to be the same. A phi is never
//    replaced by a union: it has that union's several values as inputs.
// The two rules are confluent, so the result does not depend on the order of visits or of edits.
class Merges {
 public:
  Merges(const FlowGraph& graph, const Origins& origins) : graph_(graph), origins_(origins) {}

  struct Changes {
    std::vector<Slot> new_values;  // Origins whose value is another, or of another sort.
    std::vector<Slot> new_inputs;  // Merges that have other values for inputs.
  };
  // `moved` is what the origins' update returned.
  Changes update(const std::vector<LinkChange>& changes, const std::vector<Slot>& moved);

  // What an origin stands for: a definition, a merge that is needed, or kNothing.
  Slot value(Slot origin) const {
    const Slot value = values_.get(origin);
    return value ? value : origin;
  }
  bool is_phi(Slot slot) const { return phi_inputs_.get(slot) > 0; }
  bool is_union(Slot slot) const { return origins_.is_merge(slot) && !is_phi(slot); }
  // The links into merges, each starting from the origin of its source.
  const SlotGraph& inputs() const { return inputs_; }
  uint64_t work() const { return work_; }

 private:
  class Solver;

  void count_phi_inputs(const std::vector<LinkChange>& changes);
  void follow(LinkId link);

  const FlowGraph& graph_;
  const Origins& origins_;
  SlotGraph inputs_;
  PagedTable<Slot, Slot> values_;  // Of merges.
  PagedTable<Slot, int32_t> phi_inputs_;
  uint64_t work_ = 0;

  // Of the update in progress.
  IdSet<Slot> new_inputs_;
  IdSet<Slot> changed_kind_;  // Origins that changed between definition, union and phi.
  PagedTable<Slot, uint32_t> marks_;
};

}  // namespace hlod
