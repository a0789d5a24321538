// Which values a computation only passes on, and so which parts of a loop's state never change.
#pragma once

#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <vector>

#include "ir/core/module.h"

namespace hlod::eval {

// Whether its value is that of its first operand.
bool is_identity(Opcode opcode);

class Forwarding {
 public:
  explicit Forwarding(const Module& module) : module_(module) {}

  // For each node of the loop's state: whether the body returns it as it came.
  std::vector<bool> invariant_nodes(const Instruction& loop);
  // How deep loops nest within the computation and its callees.
  int loop_depth(ComputationId computation) { return summary(computation).loop_depth; }

 private:
  // For each node of a value, which of the nodes of all parameters it is, or kComputed.
  using Origins = std::vector<int64_t>;
  static constexpr int64_t kComputed = -1;

  struct Summary {
    Origins result;
    int loop_depth = 0;
  };
  const Summary& summary(ComputationId computation);

  const Module& module_;
  absl::node_hash_map<ComputationId, Summary> summaries_;
  int depth_ = 0;
};

}  // namespace hlod::eval
