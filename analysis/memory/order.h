#pragma once

#include <vector>

#include "analysis/flow/analyses.h"
#include "support/id.h"

namespace hlod {

// The order of instructions in each computation that control flow leads to. Others have none.
using Schedule = SideTable<ComputationId, std::vector<InstructionId>>;

// The module's own, if it has one. Otherwise one that needs few copies and leaves out dead code. It
// follows from the graph, not from the text, except that side effects keep their order.
Schedule default_schedule(const Analyses& analyses);

}  // namespace hlod
