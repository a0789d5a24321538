// Looks for the order that needs least memory.
#pragma once

#include <cstdint>

#include "analysis/flow/analyses.h"
#include "analysis/memory/order.h"
#include "analysis/memory/planner.h"

namespace hlod {

struct FrugalSchedule {
  Schedule schedule;
  ExecutablePlan plan;
  int64_t default_temporary_bytes = 0;  // What `default_schedule` needs.
  uint64_t work = 0;                    // Nodes and edges visited, roughly.
};

// Starts from `default_schedule`, and returns that unless the planner finds another to need fewer
// temporary bytes. Side effects, collectives, asynchronous operations and the accesses to each
// buffer keep their order, so a safe module is safe in the result too. It is linear in the size of
// the module. For a verified module whose analyses are current. Throws Error as the planner does.
FrugalSchedule frugal_schedule(const Analyses& analyses);

// The plan of that order. A module too large for the local search takes the best candidate without
// the planner's judgment, which would mean planning and packing twice. Its plan is not packed.
ExecutablePlan plan_in_frugal_order(const Analyses& analyses);

}  // namespace hlod
