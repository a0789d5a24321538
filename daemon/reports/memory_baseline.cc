#include "daemon/reports/memory_baseline.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "analysis/memory/plan.h"
#include "daemon/reports/baseline.h"

namespace hlod {
namespace {

constexpr size_t kMostBaselineSteps = size_t{1} << 26;

uint32_t index_below(Field field, size_t end) {
  if (field.index() >= end) field.refuse("in range");
  return field.index();
}

// Without instructions, but with all that the totals follow from.
MemoryPlan plan_in(Field json) {
  MemoryPlan plan;
  plan.steps.resize(index_below(json["steps"], kMostBaselineSteps));
  for (const Field allocation : json["allocations"].items()) {
    plan.allocations.push_back({.is_arena = allocation["kind"].string() == "temporary",
                                .bytes = baseline_amount(allocation["bytes"]),
                                .memory_space = allocation["memory_space"].integer()});
  }
  for (const Field buffer : json["buffers"].items()) {
    plan.buffers.push_back(
        {.allocation = index_below(buffer["allocation"], plan.allocations.size()),
         .bytes = baseline_amount(buffer["bytes"])});
    for (const Field lifetime : buffer["lifetimes"].items()) {
      const uint32_t end = index_below(lifetime["end"], plan.steps.size());
      plan.buffers.back().lifetimes.push_back({index_below(lifetime["begin"], end + 1), end});
    }
  }
  return plan;
}

bool has_host_memory(Field json) {
  return json["allocations"] &&
         std::ranges::any_of(json["allocations"].items(), [](Field allocation) {
           return is_host_memory(allocation["memory_space"].integer());
         });
}

}  // namespace

void upgrade_memory_baseline(Field json, Baseline& baseline) {
  Baseline::Total &peak = baseline.totals[0], &temporaries = baseline.totals[1];
  const bool has_peak = static_cast<bool>(json["peak"]);
  if (!has_peak) peak.gate = {.field = "total_bytes", .label = "the sum of the allocations"};
  if (!has_host_memory(json)) return;
  const MemoryProfile device = profile_of(plan_in(json));
  peak.measurement.amount = has_peak ? device.peak_bytes : device.total_bytes;
  temporaries.measurement.amount = device.temporary_bytes;
}

}  // namespace hlod
