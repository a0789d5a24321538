// The order in which XLA prints things, which is not that of the text it read.
#pragma once

#include <vector>

#include "ir/module.h"

namespace hlod {

class PrintOrder {
 public:
  explicit PrintOrder(const Module& module) : module_(module) {}

  // Depth first from those that nothing calls, each after its callees.
  std::vector<ComputationId> computations() const;
  // The schedule if there is one; otherwise depth first from those that nothing uses.
  // Ask once for each computation.
  std::vector<InstructionId> instructions(ComputationId computation);

 private:
  enum class State : uint8_t { kNew, kOpen, kDone };

  bool is_scheduled(ComputationId computation) const;
  void visit(InstructionId start, std::vector<InstructionId>& order);

  const Module& module_;
  SideTable<InstructionId, State> states_;
  std::vector<InstructionId> stack_;
};

}  // namespace hlod
