// The cost of a whole module, and each instruction's share of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/cost/cost.h"
#include "analysis/cost/executions.h"
#include "ir/core/module.h"

namespace hlod {

// Of a conditional, the costliest branch counts, for each of the three measures by itself.
// For a module whose dataflow is valid, as it was when this was made.
class ModuleCost {
 public:
  struct Share {
    InstructionId instruction;
    Cost once;   // With each loop's body and condition counted once, as XLA does.
    Cost total;  // With trip counts.
  };

  ModuleCost(const Module& module, std::optional<int64_t> assumed_trips);

  // In the order of the text, without those that are zero. They add up to the module's cost.
  // A fusion has the bytes, and the instructions in it have the arithmetic.
  const std::vector<Share>& shares() const { return shares_; }
  // The part of the total that is inside loops of unknown length.
  const Cost& in_unknown_loops() const { return in_unknown_loops_; }
  // Those that run and have no known cost.
  const std::vector<InstructionId>& uncounted() const { return uncounted_; }
  const Executions& executions() const { return executions_; }

  // Of one run of an instruction and all that it calls, with trip counts.
  Cost inclusive(InstructionId id) const;

 private:
  enum Loops : uint8_t { kOnce, kWithTrips };
  using Costs = std::vector<Cost>;  // By computation.

  void add_up_computations();
  void share_out();
  // For each callee, the factor by which its cost goes into its caller's.
  Costs factors(InstructionId caller, Loops loops) const;
  Cost of_callees(InstructionId caller, Loops loops) const;

  const Module& module_;
  const Executions executions_;
  Costs own_;  // By instruction.
  Costs once_, with_trips_;
  std::vector<Share> shares_;
  Cost in_unknown_loops_;
  std::vector<InstructionId> uncounted_;
};

}  // namespace hlod
