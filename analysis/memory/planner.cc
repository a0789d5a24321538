#include "analysis/memory/planner.h"

#include <absl/container/flat_hash_set.h>

#include <map>

#include "analysis/memory/coalescer.h"
#include "analysis/memory/packing.h"
#include "analysis/memory/scheduler.h"

namespace hlod {
namespace {

std::vector<UnusedDonation> unused_donations(const Module& module, const Trace& trace) {
  std::vector<UnusedDonation> unused;
  for (const Position donor : trace.unmatched_donors) unused.push_back({donor, true});
  const absl::flat_hash_set<Position> unmatched(trace.unmatched_donors.begin(),
                                                trace.unmatched_donors.end());
  for (const TracedCopy& copy : trace.copies) {
    const Position parameter = trace[copy.from.value].position;
    const bool is_ignored = copy.step == 0 && !trace[copy.to.value].last_reader &&
                            !module.is_root(parameter.instruction);
    if (is_ignored && !unmatched.contains(parameter)) unused.push_back({parameter, false});
  }
  return unused;
}

}  // namespace

ExecutablePlan assign_buffers(const Analyses& analyses, const Schedule& schedule) {
  const Module& module = analyses.module();
  ExecutablePlan result{trace_module(analyses, schedule)};
  const Trace& trace = result.trace;
  MemoryPlan& plan = result.plan;
  plan.is_packed = false;
  plan.steps.reserve(trace.steps.size());
  plan.buffers.reserve(trace.values.size());
  for (const TraceStep& step : trace.steps) plan.steps.push_back(step.instruction);
  plan.unused_donations = unused_donations(module, trace);
  Coalescer coalescer(module, trace);
  coalescer.reuse_operands();

  std::vector<bool> holds_output(trace.values.size());
  for (const Reference& output : trace.at(trace.results)) {
    if (output.value) holds_output[coalescer.buffer_of(output.value).index] = true;
  }
  std::map<int64_t, std::vector<uint32_t>> temporaries;  // By memory space.
  result.buffer_of_value.resize(trace.values.size());
  for (ValueId id{0}; id.index < trace.values.size(); ++id.index) {
    if (coalescer.buffer_of(id) != id) continue;
    const uint32_t number = result.buffer_of_value[id.index] = plan.buffers.size();
    PlannedBuffer& buffer = plan.buffers.emplace_back();
    coalescer.intervals(id).for_each([&](const Interval& interval) {
      buffer.bytes = std::max(buffer.bytes, trace[interval.first].bytes);
      // What a loop only carries keeps the name of the instruction that made it.
      const ValueId content = trace[interval.first].content;
      const ValueId named = coalescer.buffer_of(content) == id ? content : interval.first;
      buffer.add({step_at(interval.begin), step_at(interval.end), trace[named].position});
    });
    const auto [instruction, node] = trace[id].position;
    const int64_t space = module[instruction].shape.subshape(node).layout().memory_space;
    const ValueId pinned_by = coalescer.pinned_by(id);
    if (!pinned_by) {
      temporaries[space].push_back(number);
      continue;
    }
    const TracedValue::Kind kind = trace[pinned_by].kind;
    buffer.allocation = plan.allocations.size();
    plan.allocations.push_back(
        {.is_parameter = kind == TracedValue::kParameter || kind == TracedValue::kDonated,
         .is_output = holds_output[id.index],
         .is_constant = kind == TracedValue::kConstant,
         .bytes = buffer.bytes,
         .memory_space = space});
  }
  for (ValueId id{0}; id.index < trace.values.size(); ++id.index) {
    result.buffer_of_value[id.index] = result.buffer_of_value[coalescer.buffer_of(id).index];
  }

  for (const auto& [space, buffers] : temporaries) {
    for (const uint32_t i : buffers) plan.buffers[i].allocation = plan.allocations.size();
    plan.allocations.push_back({.is_arena = true, .memory_space = space});
  }
  for (size_t i = 0; i < plan.allocations.size(); ++i) {
    plan.allocations[i].number = static_cast<int64_t>(i);
  }
  return result;
}

ExecutablePlan assign_buffers(const Analyses& analyses) {
  return analyses.module().header().is_scheduled
             ? assign_buffers(analyses, default_schedule(analyses))
             : plan_in_frugal_order(analyses);
}

ExecutablePlan plan_execution(const Analyses& analyses, const Schedule& schedule) {
  ExecutablePlan result = assign_buffers(analyses, schedule);
  pack(result.plan);
  return result;
}

ExecutablePlan plan_execution(const Analyses& analyses) {
  ExecutablePlan result = assign_buffers(analyses);
  pack(result.plan);
  return result;
}

MemoryPlan plan_memory(const Analyses& analyses) { return plan_execution(analyses).plan; }

}  // namespace hlod
