// Finds room for temporaries.
#pragma once

#include "analysis/memory/plan.h"

namespace hlod {

// Moves temporaries into the allocations of outputs, for times when those are idle, and gives the
// others offsets in an arena for each memory space. A plan that is packed stays as it is.
void pack(MemoryPlan& plan);

}  // namespace hlod
