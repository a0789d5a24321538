// Tuple points-to analysis. It stays within a computation: a call or a loop defines its result.
#pragma once

#include <vector>

#include "analysis/flow/flow_graph.h"
#include "analysis/flow/origins.h"

namespace hlod {

class PointsTo {
 public:
  explicit PointsTo(const FlowGraph& graph) : graph_(graph), origins_(graph, Flow::kPointer) {}

  void update(const std::vector<LinkChange>& changes) { origins_.update(changes); }

  // The slots that define the buffers to which this one may point.
  std::vector<Slot> buffers(Slot slot) const;
  // The slots that may point to the buffer which this one defines, if it defines one.
  std::vector<Slot> aliases(Slot definition) const;
  bool is_ambiguous(InstructionId id) const;
  bool is_distinct(InstructionId id) const;
  uint64_t work() const { return origins_.work(); }

 private:
  const FlowGraph& graph_;
  Origins origins_;
};

}  // namespace hlod
