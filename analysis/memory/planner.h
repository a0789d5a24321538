#pragma once

#include <vector>

#include "analysis/memory/plan.h"
#include "analysis/memory/trace.h"

namespace hlod {

// A plan with all that it takes to run inside it.
struct ExecutablePlan {
  Trace trace;
  MemoryPlan plan;
  std::vector<uint32_t> buffer_of_value;
};

// Without a schedule given, these take the module's or else the order that scheduler.h finds.
// The first two leave the packing to `pack`, unless finding the order has taken it.
ExecutablePlan assign_buffers(const Analyses& analyses, const Schedule& schedule);
ExecutablePlan assign_buffers(const Analyses& analyses);
ExecutablePlan plan_execution(const Analyses& analyses, const Schedule& schedule);
ExecutablePlan plan_execution(const Analyses& analyses);

}  // namespace hlod
