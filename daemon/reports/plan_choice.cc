#include "daemon/reports/plan_choice.h"

#include <string_view>
#include <utility>

#include "analysis/memory/xla_assignment.h"
#include "support/error.h"
#include "support/io/compression.h"

namespace hlod {
namespace {

std::string unpacked(const std::string& bytes) {
  return is_compressed(bytes) ? decompress(bytes) : bytes;
}

// Text comes first, since only that has XLA's own live ranges.
std::optional<MemoryPlan> xla_plan(Unit& unit, const std::optional<AssignmentText>& text) {
  if (text) {
    try {
      return plan_from_assignment(
          unit.analyses(),
          parse_xla_assignment(unpacked(text->assignment), unpacked(text->live_ranges)));
    } catch (const Error&) {
      if (unit.assignment() == nullptr) throw;
    }
  }
  if (unit.assignment() == nullptr) return std::nullopt;
  return plan_from_assignment(unit.analyses(), *unit.assignment());
}

}  // namespace

std::optional<AssignmentText> assignment_beside(
    const std::string& path,
    const std::function<std::optional<std::string>(const std::string&)>& read) {
  std::string_view name = uncompressed_name(path);
  const std::string compression = path.substr(name.size());
  for (const std::string_view suffix : {".pb", ".txt", ".hlo"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  const std::string stem(name);
  const auto read_dump = [&](const char* suffix) {
    std::optional<std::string> bytes = read(stem + suffix);
    return bytes || compression.empty() ? bytes : read(stem + suffix + compression);
  };
  std::optional<std::string> assignment = read_dump("-buffer-assignment.txt");
  if (!assignment) return std::nullopt;
  return AssignmentText{std::move(*assignment), read_dump("-live-range.txt").value_or("")};
}

ChosenPlan choose_plan(Unit& unit, const std::optional<AssignmentText>& text) {
  const MemoryPlan& estimate = estimate_of(unit).plan(unit.analyses());
  try {
    std::optional<MemoryPlan> theirs = xla_plan(unit, text);
    if (!theirs) return {estimate};
    theirs->unused_donations = estimate.unused_donations;
    auto owned = std::make_unique<const MemoryPlan>(std::move(*theirs));
    const MemoryPlan& plan = *owned;
    return {plan, "", std::move(owned)};
  } catch (const Error& error) {
    return {estimate, std::string("XLA's buffer assignment cannot be used: ") + error.what()};
  }
}

PlanKeeper& estimate_of(Unit& unit) { return unit.attachments().get<PlanKeeper>(unit.module()); }

}  // namespace hlod
