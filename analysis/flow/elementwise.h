// Whether an operand is read element by element, so that each may be overwritten once it is read.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "analysis/flow/call_graph.h"
#include "analysis/flow/position.h"

namespace hlod {

// Remembers what it has learnt of fused computations, so it is valid until the module changes.
class Elementwise {
 public:
  Elementwise(const Module& module, const CallGraph& calls) : module_(module), calls_(calls) {}

  // Whether element i of the result depends on no element of the operand but the i-th.
  bool on_operand(Use use);
  // The same for a fusion that may gather its results in tuples.
  bool on_operand_of_each_output(Use fusion);

 private:
  // Of all that depends on an instruction, within its computation.
  enum class Readers : uint8_t { kElementwise, kElementwiseOrTuples, kOther };

  Readers readers_through(Use use) const;
  void analyze(ComputationId body);
  void analyze_one(ComputationId body);

  const Module& module_;
  const CallGraph& calls_;
  // For each computation analyzed, by the numbers of its parameters.
  absl::flat_hash_map<ComputationId, absl::flat_hash_map<int64_t, Readers>> bodies_;
};

}  // namespace hlod
