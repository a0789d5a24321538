#pragma once

#include <vector>

#include "analysis/flow/analyses.h"
#include "ir/core/side_effects.h"

namespace hlod {

// The order in which each computation's instructions run: the schedule, if the module has one.
// Otherwise one that keeps little alive and leaves out dead code. It follows from the graph, not
// from the text, except that side effects keep their order.
class ExecutionOrder {
 public:
  explicit ExecutionOrder(const Analyses& analyses);

  const std::vector<InstructionId>& of(ComputationId id);

 private:
  const Analyses& analyses_;
  SideEffects effects_;
  std::vector<std::vector<InstructionId>> orders_;
  SideTable<InstructionId, uint32_t> ranks_;
};

}  // namespace hlod
