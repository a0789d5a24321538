// Finds room for temporaries.
#pragma once

#include <span>
#include <vector>

#include "analysis/memory/plan.h"

namespace hlod {

// Moves temporaries into the allocations of outputs, for times when those are idle. Returns the
// others. All are indices of the plan's buffers, in one memory space.
std::vector<uint32_t> place_in_idle_outputs(MemoryPlan& plan, std::span<const uint32_t> outputs,
                                            std::vector<uint32_t> temporaries);

// Sets offsets at which no two buffers that are alive together overlap. Returns the size needed.
int64_t pack_arena(MemoryPlan& plan, std::vector<uint32_t> temporaries);

}  // namespace hlod
