#include "plugins/host/stage.h"

#include <span>
#include <vector>

#include "analysis/memory/safety.h"

namespace hlod {
namespace {

// XLA fuses after it has assigned layouts, so it will not mend those even if it still adds copies.
bool has_fusions(const Module& module) {
  for (const ComputationId id : module.computations()) {
    const std::span<const Use> callers = module.callers(id);
    if (!callers.empty() && module[callers[0].user].opcode == Opcode::kFusion) return true;
  }
  return false;
}

}  // namespace

std::optional<Stage> stage_named(std::string_view name) {
  if (name == "early") return Stage::kEarly;
  return name == "late" ? std::optional(Stage::kLate) : std::nullopt;
}

Stage StageTracker::current() {
  if (declared_ == Stage::kEarly || !module_.entry()) return Stage::kEarly;
  if (!is_safe_) is_safe_ = is_safe_now();
  const bool is_late = *is_safe_ || declared_ == Stage::kLate || module_.header().is_scheduled ||
                       has_fusions(module_);
  return is_late ? Stage::kLate : Stage::kUnfinished;
}

std::string StageTracker::hazard_of_change() {
  if (is_safe_ != true) is_safe_.reset();
  if (!is_safe_ || is_safe_now()) return "";
  const std::vector<Hazard> hazards = attachments_.get<SafetyChecker>(module_).hazards(analyses_());
  return "left a safe module unsafe: " + explain(module_, hazards.at(0)) +
         "\nXLA adds no copy and mends no layout this late. If all of its pipeline is still to "
         "come, say so with --stage=early.";
}

bool StageTracker::is_safe_now() {
  return !is_plainly_unsafe(module_) &&
         attachments_.get<SafetyChecker>(module_).is_safe(analyses_());
}

}  // namespace hlod
