#pragma once

#include <string>

#include "analysis/memory/plan.h"
#include "daemon/reports/subject.h"

namespace hlod {

// One HTML page, which loads nothing, with the memory curve and the buffers' lifetimes.
std::string memory_page(Subject& subject, const MemoryPlan& plan, const MemoryProfile& profile);

}  // namespace hlod
