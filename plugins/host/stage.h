// Which stage a module is at, and the check that a pass leaves a safe module safe.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "plugins/host/api/call.h"
#include "plugins/host/pass.h"
#include "support/attachments.h"

namespace hlod {

// What a user may say of a module. `auto` leaves it to hlod, and gives none.
inline constexpr std::array<std::string_view, 3> kStageNames = {"auto", "early", "late"};
std::optional<Stage> stage_named(std::string_view name);

// Follows one verified module through a pipeline.
class StageTracker {
 public:
  StageTracker(const Module& module, Attachments& attachments, AnalysesSource analyses,
               std::optional<Stage> declared)
      : module_(module),
        attachments_(attachments),
        analyses_(std::move(analyses)),
        declared_(declared) {}

  // Ahead of each pass.
  Stage current();
  // Whether XLA could run the module, as `current` found it, without adding a copy.
  bool is_runnable() const {
    return is_safe_ == true || (declared_ != Stage::kEarly && module_.header().is_scheduled);
  }
  // Call it after each change. Says why the module is no longer safe, if it was; else empty.
  std::string hazard_of_change();

 private:
  bool is_safe_now();

  const Module& module_;
  Attachments& attachments_;
  const AnalysesSource analyses_;
  const std::optional<Stage> declared_;
  std::optional<bool> is_safe_;  // None until it is needed.
};

}  // namespace hlod
