#include "plugins/host/stage.h"

#include <algorithm>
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

// What the calls alone say of the stage. It is kept through edits that touch none, so that a pass
// after a small edit does not visit every computation.
class CallFacts {
 public:
  explicit CallFacts(const Module& module) : module_(module), feed_(module, ChangeFeed::kFromNow) {}

  bool is_plainly_unsafe() { return ask(is_plainly_unsafe_, hlod::is_plainly_unsafe); }
  bool has_fusions() { return ask(has_fusions_, hlod::has_fusions); }

 private:
  bool ask(std::optional<bool>& fact, bool (*find)(const Module&)) {
    const ChangeSet changes = feed_.take();
    const auto calls = [&](InstructionId id) {
      return module_.contains(id) && !module_[id].callees.empty();
    };
    if (changes.header || !changes.callers_changed.empty() ||
        std::ranges::any_of(changes.instructions, calls)) {
      is_plainly_unsafe_ = has_fusions_ = std::nullopt;
    }
    if (!fact) fact = find(module_);
    return *fact;
  }

  const Module& module_;
  ChangeFeed feed_;
  std::optional<bool> is_plainly_unsafe_, has_fusions_;
};

}  // namespace

std::optional<Stage> stage_named(std::string_view name) {
  if (name == "early") return Stage::kEarly;
  return name == "late" ? std::optional(Stage::kLate) : std::nullopt;
}

Stage StageTracker::current() {
  if (declared_ == Stage::kEarly || !module_.entry()) return Stage::kEarly;
  if (!is_safe_) is_safe_ = is_safe_now();
  const bool is_late = *is_safe_ || declared_ == Stage::kLate || module_.header().is_scheduled ||
                       attachments_.get<CallFacts>(module_).has_fusions();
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
  return !attachments_.get<CallFacts>(module_).is_plainly_unsafe() &&
         attachments_.get<SafetyChecker>(module_).is_safe(analyses_());
}

}  // namespace hlod
