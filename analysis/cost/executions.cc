#include "analysis/cost/executions.h"

#include <algorithm>

#include "analysis/cost/operation_cost.h"
#include "analysis/memory/trip_count.h"

namespace hlod {

Executions::Executions(const Module& module, std::optional<int64_t> assumed_trips)
    : counts_(module.computation_capacity()), unknown_loop_around_(counts_.size()) {
  if (module.entry()) counts_[module.entry().index] = 1;
  for (ComputationId parent = module.last_computation(); parent; parent = module.previous(parent)) {
    for (const InstructionId id : module.instructions(parent)) {
      const Instruction& caller = module[id];
      if (caller.callees.empty() || !runs_callees(caller.opcode)) continue;
      callers_.push_back(id);
      if (caller.opcode == Opcode::kWhile) {
        const std::optional<int64_t> known = trip_count(module, id);
        trips_[id] = known ? known : assumed_trips;
      }
      if (of(parent) == 0) continue;
      const InstructionId unknown = is_unknown(id) ? id : unknown_loop_around(parent);
      for (size_t i = 0; i < caller.callees.size(); ++i) {
        const uint32_t callee = caller.callees[i].index;
        counts_[callee] = std::min(counts_[callee] + of(parent) * repeats(id, i), Cost::kMost);
        if (unknown) unknown_loop_around_[callee] = unknown;
      }
    }
  }
}

double Executions::repeats(InstructionId caller, size_t callee) const {
  const auto loop = trips_.find(caller);
  if (loop == trips_.end() || !loop->second) return 1;
  return static_cast<double>(*loop->second) + (callee == 0 ? 0 : 1);
}

bool Executions::is_unknown(InstructionId caller) const {
  const auto loop = trips_.find(caller);
  return loop != trips_.end() && !loop->second;
}

}  // namespace hlod
