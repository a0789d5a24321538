#include "analysis/memory/liveness.h"

#include <algorithm>

namespace hlod {

Liveness::Liveness(const Analyses& analyses)
    : trace_(trace_module(analyses, default_schedule(analyses))) {
  for (ValueId id{0}; id.index < trace_.values.size(); ++id.index) {
    if (trace_[id].kind != TracedValue::kOutput) values_[trace_[id].position].push_back(id);
  }
  for (const auto& [instruction, step, result] : trace_.finishes) {
    finished_[instruction].push_back(time_of(step, kWritePhase));
  }
}

std::span<const ValueId> Liveness::values_at(Position position) const {
  const auto found = values_.find(position);
  return found == values_.end() ? std::span<const ValueId>() : found->second;
}

bool Liveness::is_live_after(Position value, InstructionId at) const {
  const auto times = finished_.find(at);
  return times != finished_.end() && std::ranges::any_of(values_at(value), [&](ValueId id) {
           const auto time = std::ranges::lower_bound(times->second, trace_[id].begin);
           return time != times->second.end() && *time < trace_[id].end;
         });
}

bool Liveness::interfere(Position a, Position b) const {
  return std::ranges::any_of(values_at(a), [&](ValueId one) {
    return std::ranges::any_of(values_at(b), [&](ValueId other) {
      return trace_[one].begin <= trace_[other].end && trace_[other].begin <= trace_[one].end &&
             trace_[one].content != trace_[other].content;
    });
  });
}

}  // namespace hlod
