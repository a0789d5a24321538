#include "daemon/reports/plan_choice.h"

#include <string_view>
#include <utility>

#include "analysis/memory/xla_assignment.h"
#include "daemon/reports/subject.h"
#include "support/error.h"

namespace hlod {
namespace {

const MemoryPlan& estimated_plan(Unit& unit) {
  return remembered<MemoryPlan>(unit, [&] { return plan_memory(unit.analyses()); });
}

std::string dump_stem(std::string path) {
  for (const std::string_view suffix : {".gz", ".xz", ".zst", ".pb", ".txt", ".hlo"}) {
    if (path.ends_with(suffix)) path.resize(path.size() - suffix.size());
  }
  return path;
}

}  // namespace

std::optional<AssignmentText> assignment_beside(
    const std::string& path,
    const std::function<std::optional<std::string>(const std::string&)>& read) {
  const std::string stem = dump_stem(path);
  std::optional<std::string> assignment = read(stem + "-buffer-assignment.txt");
  if (!assignment) return std::nullopt;
  return AssignmentText{std::move(*assignment), read(stem + "-live-range.txt").value_or("")};
}

ChosenPlan choose_plan(Unit& unit, const std::optional<AssignmentText>& text) {
  try {
    if (!text && unit.assignment() == nullptr) return {estimated_plan(unit)};
    MemoryPlan plan = plan_from_assignment(
        unit.analyses(),
        text ? parse_xla_assignment(text->assignment, text->live_ranges) : *unit.assignment());
    plan.unused_donations = estimated_plan(unit).unused_donations;
    return {std::move(plan)};
  } catch (const Error& error) {
    return {estimated_plan(unit),
            std::string("XLA's buffer assignment cannot be used: ") + error.what()};
  }
}

}  // namespace hlod
