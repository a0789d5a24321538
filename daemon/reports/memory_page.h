#pragma once

#include <string>

#include "analysis/memory/plan.h"
#include "daemon/workspace/unit.h"

namespace hlod {

// One HTML page, which loads nothing, with the memory curve and the buffers' lifetimes.
std::string memory_page(const Unit& unit, const MemoryPlan& plan);

}  // namespace hlod
