#pragma once

#include <string_view>

#include "analysis/memory/plan.h"

namespace hlod {

// The plan in the `-buffer-assignment.txt` that XLA dumps beside a module. It has no steps or
// lifetimes if the text has no live ranges. Throws Error if the text is something else, or is
// about another module.
MemoryPlan read_xla_assignment(const Module& module, std::string_view text);

}  // namespace hlod
