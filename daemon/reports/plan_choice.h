// Whose memory plan a report shows: XLA's where the dump has it, and else our own.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "analysis/memory/plan.h"
#include "analysis/memory/plan_keeper.h"
#include "daemon/workspace/unit.h"

namespace hlod {

// XLA's `-buffer-assignment.txt` and `-live-range.txt`. The second may be empty, and either
// may be compressed.
struct AssignmentText {
  std::string assignment, live_ranges;
};

// Those that XLA dumped with the module at `path`.
std::optional<AssignmentText> assignment_beside(
    const std::string& path,
    const std::function<std::optional<std::string>(const std::string&)>& read);

// Valid until the module changes.
struct ChosenPlan {
  const MemoryPlan& plan;
  std::string rejection;                  // Why an assignment of XLA's could not be used, if so.
  std::unique_ptr<const MemoryPlan> xla;  // Owns XLA's plan. The unit keeps an estimate.
};
// From that text, else from the unit's protobuf, else an estimate, which may not be packed.
ChosenPlan choose_plan(Unit& unit, const std::optional<AssignmentText>& text);

PlanKeeper& estimate_of(Unit& unit);

}  // namespace hlod
