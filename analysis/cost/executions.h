// How often each computation runs in one run of the module.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/flow/instruction_index.h"
#include "ir/core/module.h"

namespace hlod {

// Every branch counts as taken. A loop of unknown length runs `assumed_trips` times or, without
// that, counts once. No call is expanded.
class Executions {
 public:
  Executions(const Module& module, std::optional<int64_t> assumed_trips);

  // Looks at each loop's trip count. Only if one of those or a caller has changed does it visit
  // all callers, and return true.
  bool update(const ChangeSet& changes);

  // Zero if nothing runs it as steps or as a fusion: a reducer, for example.
  double of(ComputationId id) const { return counts_[id.index]; }
  // A loop of unknown length around it, if there is one and nothing is assumed.
  InstructionId unknown_loop_around(ComputationId id) const {
    return unknown_loop_around_[id.index];
  }
  // For one run of the caller. A loop's condition runs once more than its body.
  double repeats(InstructionId caller, size_t callee) const;
  bool is_unknown(InstructionId caller) const;

  // All that run their callees, each before those in its callees, and the loops among them.
  const std::vector<InstructionId>& callers() const { return callers_; }
  const std::vector<InstructionId>& loops() const { return loops_; }

 private:
  void list_callers();
  bool count_trips();
  void count_runs();

  const Module& module_;
  const std::optional<int64_t> assumed_trips_;
  InstructionIndex index_;
  std::vector<double> counts_;
  std::vector<InstructionId> unknown_loop_around_, callers_, loops_;
  absl::flat_hash_map<InstructionId, std::optional<int64_t>> trips_;
};

}  // namespace hlod
