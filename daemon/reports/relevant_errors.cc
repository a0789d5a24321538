#include "daemon/reports/relevant_errors.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

#include "daemon/workspace/diagnostics.h"

namespace hlod {
namespace {

bool affects(const Module& module, const Fault& fault, const std::vector<Impact>& impacts) {
  // Whatever its operands are, a collective's cost follows from its declared result.
  const InstructionId id = fault.where.instruction;
  if (fault.impact == Impact::kArithmetic && id &&
      info(module[id].opcode).is(OpcodeInfo::kCollective))
    return false;
  return fault.impact == Impact::kDataflow || std::ranges::count(impacts, fault.impact) > 0;
}

}  // namespace

std::vector<Diagnostic> diagnostics_for_reports(Unit& unit, const std::vector<Impact>& impacts) {
  std::vector<Diagnostic> diagnostics = diagnostics_of(unit);
  for (Diagnostic& diagnostic : diagnostics) diagnostic = unit.in_file(std::move(diagnostic));

  const auto is_error = [](const auto& found) { return found.severity == Severity::kError; };
  const auto first = std::ranges::find_if(diagnostics, is_error);
  if (first == diagnostics.end()) return diagnostics;
  // From the parser and the verifier themselves, since the list above is cut at a limit.
  const auto matters = [&](const Fault& fault) {
    return is_error(fault) && affects(unit.module(), fault, impacts);
  };
  if (std::ranges::any_of(faults_of(unit), matters) ||
      std::ranges::any_of(unit.syntax_diagnostics(), is_error)) {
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
