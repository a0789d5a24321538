// Limits and baselines, for CI. A gate that cannot know does not pass.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "daemon/reports/report.h"
#include "support/arguments.h"

namespace hlod {

// The limits of all reports, which any report's command takes.
std::vector<Parameter> limit_options();

class Gates {
 public:
  // For a command of that kind. Throws UsageError for a limit that makes no sense.
  Gates(const ReportKind& kind, ReportOptions options, std::optional<Baseline> baseline);

  bool empty() const { return !baseline_ && limits_.empty(); }
  // The errors in a module that the report or a gate depends on.
  std::vector<Impact> impacts() const;
  // A message for each gate that fails, naming what grew. `report` is the command's own.
  std::vector<std::string> failures(const Report& report, Subject& subject) const;

 private:
  struct Limit {
    const ReportKind* kind;
    const Gate* gate;
    int64_t most;
  };

  std::vector<std::string> baseline_failures(const Baseline& baseline, const Report& report,
                                             Subject& subject) const;

  const ReportKind& kind_;
  const ReportOptions options_;
  const std::optional<Baseline> baseline_;
  std::vector<Limit> limits_;
};

}  // namespace hlod
