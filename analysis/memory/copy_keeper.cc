#include "analysis/memory/copy_keeper.h"

#include <algorithm>

#include "analysis/flow/call_graph.h"

namespace hlod {

const std::vector<Copy>& CopyKeeper::copies(const Analyses& analyses) {
  using Difference = TraceWatch::Difference;
  const Difference difference = watch_.take(analyses);
  if (copies_ && difference.extent == Difference::kNothing) return *copies_;
  if (copies_ && difference.extent == Difference::kPlainOperations &&
      outlasts(analyses, difference)) {
    sort_copies(module_, *copies_);
  } else {
    trace(analyses);
  }
  return *copies_;
}

void CopyKeeper::trace(const Analyses& analyses) {
  copies_.reset();
  ++work_.orders;
  ++work_.traces;
  const Schedule schedule = default_schedule(analyses);
  const Trace trace =
      trace_module(analyses, schedule, {.questions_copies = true, .assumed_trips = assumed_trips_});
  note_relevance(trace);
  turns_ = turns_in(schedule);
  copies_ = copies_in(module_, trace);
}

void CopyKeeper::note_relevance(const Trace& trace) {
  std::vector<bool> is_contested(trace.values.size());
  const auto contest = [&](ValueId id) {
    is_contested[id.index] = true;
    // Parameters are there from the start, wherever they stand.
    const InstructionId definer = trace[id].position.instruction;
    relevance_[definer].is_ordered_access = module_[definer].opcode != Opcode::kParameter;
  };
  const auto has_contested = [&](TraceStep::Range range) {
    return std::ranges::any_of(trace.at(range), [&](const Reference& reference) {
      return reference.value && is_contested[reference.value.index];
    });
  };
  relevance_.clear();
  relevance_.reserve(module_.instruction_capacity());
  for (const TracedCopy& copy : trace.copies) {
    contest(copy.from.value);
    contest(copy.to.value);
  }
  for (const auto& [one, other] : trace.must_alias) {
    contest(one);
    contest(other);
  }
  for (const TraceStep& step : trace.steps) {
    if (has_contested(step.inputs)) relevance_[step.instruction].is_ordered_access = true;
  }
  for (const Trace::Finish& finish : trace.finishes) {
    Relevance& relevance = relevance_[finish.instruction];
    relevance.is_known = true;
    relevance.holds_contested = relevance.holds_contested || has_contested(finish.result);
    // A caller stands for all that it runs, and a fusion may have copies of its own.
    const Opcode opcode = module_[finish.instruction].opcode;
    if (is_control_flow(opcode) || opcode == Opcode::kFusion) relevance.is_ordered_access = true;
  }
}

bool CopyKeeper::outlasts(const Analyses& analyses, const TraceWatch::Difference& difference) {
  const auto holds_contested = [&](InstructionId id) { return relevance_.get(id).holds_contested; };
  if (std::ranges::any_of(difference.remade, holds_contested) ||
      std::ranges::any_of(difference.operands, holds_contested)) {
    return false;
  }
  for (const InstructionId id : difference.remade) relevance_[id] = {.is_known = true};
  if (module_.header().is_scheduled &&
      std::ranges::none_of(difference.changed, [&](InstructionId id) {
        return relevance_.get(id).is_ordered_access;
      })) {
    return true;
  }
  ++work_.orders;
  return turns_ && turns_in(default_schedule(analyses)) == turns_;
}

// The order of the instructions that need their turn. None if one runs of which nothing is known:
// it was dead code.
std::optional<std::vector<InstructionId>> CopyKeeper::turns_in(const Schedule& schedule) const {
  std::vector<InstructionId> turns;
  for (const ComputationId computation : module_.computations()) {
    const std::vector<InstructionId>& order = schedule.get(computation);
    // Nothing in it is traced if only dead code or an asynchronous start calls it.
    if (order.empty() || !relevance_.get(module_[computation].root).is_known) continue;
    for (const InstructionId id : order) {
      if (!relevance_.get(id).is_known) return std::nullopt;
      if (relevance_.get(id).is_ordered_access) turns.push_back(id);
    }
  }
  return turns;
}

}  // namespace hlod
