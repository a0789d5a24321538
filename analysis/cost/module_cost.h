// The cost of a whole module, and each instruction's share of it.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/cost/cost.h"
#include "analysis/cost/cost_sum.h"
#include "analysis/cost/executions.h"
#include "analysis/cost/ranking.h"
#include "ir/core/module.h"

namespace hlod {

// The totals count trips. The others count each loop's body and condition once, as XLA does.
// They stand in the order in which they rank groups.
enum CostField : uint8_t {
  kTotalFlops,
  kTotalBytes,
  kTotalTranscendentals,
  kFlops,
  kBytes,
  kTranscendentals,
  kCostFieldCount
};
using CostAmounts = std::array<int64_t, kCostFieldCount>;

// Of a conditional, the costliest branch counts, for each of the three measures by itself.
// Queries answer as of the last `update`.
class ModuleCost {
 public:
  ModuleCost(const Module& module, std::optional<int64_t> assumed_trips);

  // For a module whose dataflow is valid. It visits the instructions that have changed, their
  // callers, and the computations that now run more or less often.
  void update();

  CostAmounts totals() const;
  // The shares add up to the totals. A fusion has the bytes, and the instructions in it have the
  // arithmetic.
  CostAmounts share(InstructionId id) const;
  // With the shares of all that is in it, if it is a fusion.
  CostAmounts of_step(InstructionId id) const;
  // Of the instructions that run by themselves, those that have most of kTotalFlops or of
  // kTotalBytes, and any at all.
  std::vector<InstructionId> costliest(CostField field, size_t count);

  // The part of the total that is inside loops of unknown length.
  Cost in_unknown_loops() const { return in_unknown_loops_.value(); }
  // Those that run and have no known cost, in the order of the text.
  std::vector<InstructionId> uncounted() const;
  const Executions& executions() const { return executions_; }
  // Of one run of an instruction and all that it calls, with trip counts.
  Cost inclusive(InstructionId id) const;

  uint64_t work() const { return work_; }  // Instructions counted or shared out so far.

 private:
  enum Loops : uint8_t { kOnce, kWithTrips };
  using Costs = std::array<Cost, 2>;  // By Loops.

  // What an instruction has put into the sums, so that it can be taken out again.
  struct Term {
    Cost own;
    ComputationId parent;    // None unless it is in that one's sums.
    bool is_shared = false;  // Whether it is in the module's.
  };
  struct Body {
    std::array<CostSum, 2> sums;
    uint32_t uncounted = 0;
    // The same, as its callers have seen it. What applies an incomplete one is uncounted too.
    Costs costs;
    bool is_incomplete = false;
    InstructionId fusion;  // Its only caller, if that is one.
  };
  // The factors by which a computation's cost goes into the module's.
  struct Weight {
    Cost once, total, unknown;
    friend bool operator==(const Weight&, const Weight&) = default;
  };

  bool recount(const ChangeSet& changes, bool has_other_trips);
  void count(InstructionId id);
  void withdraw(InstructionId id);
  void add_to_body(InstructionId id, int sign);
  bool publish(ComputationId id);
  void find_fusion(ComputationId id);
  void weigh();
  void unshare(InstructionId id);
  void add_to_totals(InstructionId id, int sign);
  void share_out();
  // For each callee, the factor by which its cost goes into its caller's.
  absl::InlinedVector<Cost, 2> factors(InstructionId caller, Loops loops) const;
  Cost of_callees(InstructionId caller, Loops loops) const;

  const Module& module_;
  ChangeFeed feed_;
  Executions executions_;
  SideTable<InstructionId, Term> terms_;
  absl::flat_hash_map<InstructionId, Costs> callee_costs_;
  absl::flat_hash_set<InstructionId> uncounted_;
  SideTable<ComputationId, Body> bodies_;
  SideTable<ComputationId, Weight> weights_;
  std::array<WideInt, kCostFieldCount> totals_{};
  CostSum in_unknown_loops_;
  std::array<Ranking, 2> rankings_;  // By kTotalFlops and kTotalBytes.
  uint64_t work_ = 0;

  // Of the update in progress: those to share out and rank again.
  IdSet<InstructionId> unshared_;
};

}  // namespace hlod
