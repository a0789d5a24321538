// Live ranges as XLA's buffer assignment sees them.
#pragma once

#include <vector>

#include "analysis/flow/analyses.h"
#include "analysis/memory/plan.h"

namespace hlod {

struct LiveRanges {
  // The flattened schedule: each computation once, ahead of its first caller.
  std::vector<InstructionId> steps;
  std::vector<Lifetime> values;  // Of each SSA value that a step defines.
};

// In the order of the text. It is linear in the positions of the module.
LiveRanges live_ranges_of(const Analyses& analyses);

}  // namespace hlod
