// Memory and copies as JSON. The text, the page and the gates are all made from it.
#pragma once

#include <optional>
#include <string>

#include "analysis/memory/copies.h"
#include "analysis/memory/plan.h"
#include "daemon/workspace/unit.h"
#include "protocol/json.h"

namespace hlod {

// Remembered until the module changes. It must be free of errors.
const std::vector<Copy>& copies_of(Unit& unit);

// Where XLA dumps the buffer assignment of the module at `path`.
std::string assignment_path(const std::string& path);

// XLA's plan if `assignment` has one, and else our own. If it cannot be used, `warning` says why.
MemoryPlan choose_plan(Unit& unit, const std::optional<std::string>& assignment,
                       std::string& warning);

Json memory_report(const Unit& unit, const MemoryPlan& plan, bool with_buffers);
Json copies_report(Unit& unit);

const char* kind_of(const Allocation& allocation);  // "temporary", "parameter" and so on.
// name, computation, line, shape, op_name and source.
Json describe_value(const Unit& unit, Position position);

}  // namespace hlod
