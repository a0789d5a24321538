#include "analysis/cost/executions.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "analysis/cost/operation_cost.h"
#include "analysis/memory/trip_count.h"

namespace hlod {

Executions::Executions(const Module& module, std::optional<int64_t> assumed_trips)
    : module_(module),
      assumed_trips_(assumed_trips),
      index_(module, [](const Instruction& instruction) {
        return !instruction.callees.empty() && runs_callees(instruction.opcode);
      }) {}

bool Executions::update(const ChangeSet& changes) {
  const bool has_other_callers = index_.update(changes) || changes.header || changes.everything;
  if (has_other_callers) list_callers();
  if (!count_trips() && !has_other_callers) return false;
  count_runs();
  return true;
}

void Executions::list_callers() {
  callers_ = index_.in_order();
  std::ranges::stable_sort(callers_, std::greater(),
                           [&](InstructionId id) { return module_.order(module_.parent(id)); });
  loops_.clear();
  trips_.clear();
  for (const InstructionId id : callers_) {
    if (module_[id].opcode == Opcode::kWhile) loops_.push_back(id);
  }
}

// Returns whether any has changed.
bool Executions::count_trips() {
  bool has_changed = false;
  for (const InstructionId id : loops_) {
    std::optional<int64_t> trips = trip_count(module_, id);
    if (!trips) trips = assumed_trips_;
    has_changed |= std::exchange(trips_[id], trips) != trips;
  }
  return has_changed;
}

void Executions::count_runs() {
  counts_.assign(module_.computation_capacity(), 0);
  unknown_loop_around_.assign(counts_.size(), {});
  if (module_.entry()) counts_[module_.entry().index] = 1;
  for (const InstructionId id : callers_) {
    const ComputationId parent = module_.parent(id);
    if (of(parent) == 0) continue;
    const InstructionId unknown = is_unknown(id) ? id : unknown_loop_around(parent);
    for (size_t i = 0; i < module_[id].callees.size(); ++i) {
      const uint32_t callee = module_[id].callees[i].index;
      counts_[callee] = std::min(counts_[callee] + of(parent) * repeats(id, i), Cost::kMost);
      if (unknown) unknown_loop_around_[callee] = unknown;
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
