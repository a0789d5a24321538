#include "daemon/reports/relevant_errors.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "daemon/workspace/diagnostics.h"
#include "ir/core/limits.h"

namespace hlod {

std::vector<Diagnostic> diagnostics_for_reports(Unit& unit, const std::vector<Impact>& impacts) {
  std::vector<Diagnostic> diagnostics = diagnostics_of(unit);
  for (Diagnostic& diagnostic : diagnostics) diagnostic = unit.in_file(std::move(diagnostic));

  const auto is_error = [](const auto& found) { return found.severity == Severity::kError; };
  const auto matters = [&](const auto& found) {
    return is_error(found) &&
           (found.impact == Impact::kDataflow || std::ranges::count(impacts, found.impact) > 0);
  };
  const auto first = std::ranges::find_if(diagnostics, is_error);
  if (first == diagnostics.end() || std::ranges::any_of(diagnostics, matters)) return diagnostics;
  // The list is cut at a limit, and one that matters may lie beyond it.
  if (diagnostics.size() > limits::kDiagnostics &&
      (std::ranges::any_of(faults_of(unit), matters) ||
       std::ranges::any_of(unit.document().diagnostics(), matters))) {
    return diagnostics;
  }
  const bool is_alone = std::ranges::count_if(diagnostics, is_error) == 1;
  first->severity = Severity::kWarning;
  absl::StrAppend(
      &first->message,
      is_alone ? "; this error does not affect the report"
               : "; this error and others, which 'hlod check' lists, do not affect the report");
  std::erase_if(diagnostics, is_error);
  return diagnostics;
}

}  // namespace hlod
