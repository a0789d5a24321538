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

ExecutablePlan plan_execution(const Analyses& analyses, const Schedule& schedule);
// In the module's schedule or, without one, in the order that scheduler.h finds.
ExecutablePlan plan_execution(const Analyses& analyses);

}  // namespace hlod
