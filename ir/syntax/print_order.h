// The order in which XLA prints things, which is not that of the text it read.
#pragma once

#include <vector>

#include "ir/core/module.h"

namespace hlod {

// Depth first from those that nothing calls, each after its callees.
std::vector<ComputationId> computations_in_print_order(const Module& module);

// The schedule if there is one; otherwise depth first from those that nothing uses.
class InstructionOrder {
 public:
  explicit InstructionOrder(const Module& module)
      : module_(module), nodes_(module.instruction_capacity()) {}

  // Ask once for each computation. Valid until the next call.
  const std::vector<InstructionId>& of(ComputationId computation);

 private:
  // A compact copy of the graph: the search jumps about, and instructions are large.
  struct Node {
    uint32_t next_edge = 0, end_edge = 0;
    bool is_reached = false;
  };

  void visit(InstructionId start);

  const Module& module_;
  std::vector<Node> nodes_;
  std::vector<InstructionId> edges_, stack_, order_;
};

}  // namespace hlod
