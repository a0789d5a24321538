// XLA's own buffer assignment, as a plan.
#pragma once

#include <string_view>

#include "analysis/flow/analyses.h"
#include "analysis/memory/plan.h"
#include "ir/core/buffer_assignment.h"

namespace hlod {

// Reads the `-buffer-assignment.txt` of a dump, and its `-live-range.txt` if there is one. Throws
// Error if the first is something else or ends within a line.
BufferAssignment parse_xla_assignment(std::string_view text, std::string_view live_ranges = {});

// Where the assignment lacks live ranges, they are worked out from the module's schedule. Throws
// Error if it does not fit the module: other names, sizes, aliases or order, or a missing array.
MemoryPlan plan_from_assignment(const Analyses& analyses, const BufferAssignment& assignment);

}  // namespace hlod
