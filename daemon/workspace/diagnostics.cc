#include "daemon/workspace/diagnostics.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <tuple>

#include "analysis/memory/marks.h"
#include "analysis/memory/shared_outputs.h"
#include "ir/core/limits.h"
#include "ir/document/cut_off.h"

namespace hlod {
namespace {

template <typename Where>
void make_strict(std::vector<BasicDiagnostic<Where>>& diagnostics) {
  for (BasicDiagnostic<Where>& diagnostic : diagnostics) {
    if (diagnostic.code == "unknown-opcode" || diagnostic.code == "unknown-attribute") {
      diagnostic.severity = Severity::kError;
    }
  }
}

template <typename Item, typename Rank>
void keep_first(std::vector<Item>& items, Rank rank) {
  if (items.size() <= limits::kDiagnostics) return;
  std::ranges::nth_element(items, items.begin() + limits::kDiagnostics, {}, rank);
  items.resize(limits::kDiagnostics);
}

// Locating a fault parses its statement again, so the surplus goes first.
void keep_most_severe(const Module& module, std::vector<Fault>& faults) {
  keep_first(faults, [&](const Fault& fault) {
    const InstructionId id = fault.where.instruction;
    const ComputationId computation = id ? module.parent(id) : fault.where.computation;
    return std::tuple(fault.severity, computation ? module.order(computation) : 0,
                      id ? module.order(id) : 0, std::string_view(fault.message),
                      fault.where.operand);
  });
}

}  // namespace

std::vector<Diagnostic> diagnostics_of(Unit& unit, CheckOptions options) {
  std::vector<Diagnostic> diagnostics = unit.syntax_diagnostics();
  std::vector<Fault> faults;
  // The rules would only say in many ways that the rest of the module is missing.
  const bool is_cut_off = std::ranges::count(diagnostics, kCutOff, &Diagnostic::code) > 0;
  if (options.verify && !is_cut_off) {
    faults = faults_of(unit, {.layout_sensitive = options.layout_sensitive});
  }
  if (options.strict) {
    make_strict(diagnostics);
    make_strict(faults);
  }
  const size_t total = diagnostics.size() + faults.size();
  keep_most_severe(unit.module(), faults);
  for (const Fault& fault : faults) diagnostics.push_back(unit.document().locate(fault));
  keep_first(diagnostics, [](const Diagnostic& d) { return std::tie(d.severity, d); });
  std::ranges::sort(diagnostics);
  if (total > diagnostics.size()) {
    diagnostics.push_back({.where = diagnostics.back().where,
                           .severity = Severity::kInformation,
                           .code = "too-many-diagnostics",
                           .message = absl::StrCat("only ", limits::kDiagnostics,
                                                   " of this module's diagnostics are shown")});
  }
  return diagnostics;
}

std::vector<Fault> faults_of(Unit& unit, VerifierOptions options) {
  std::vector<Fault> faults = unit.verifier(options).faults();
  MarkChecker& marks = unit.attachments().get<MarkChecker>(unit.module());
  if (marks.can_check() && std::ranges::count(faults, Severity::kError, &Fault::severity) == 0) {
    std::ranges::copy(marks.faults(unit.analyses()), std::back_inserter(faults));
  }
  auto& outputs = unit.attachments().get<SharedOutputChecker>(unit.module());
  std::ranges::copy(outputs.faults([&]() -> const Analyses& { return unit.analyses(); }),
                    std::back_inserter(faults));
  return faults;
}

std::vector<Diagnostic> diagnostics_of(HloFile& file, CheckOptions options) {
  std::vector<Diagnostic> all;
  for (const auto& unit : file.units()) {
    for (Diagnostic& diagnostic : diagnostics_of(*unit, options)) {
      all.push_back(unit->in_file(std::move(diagnostic)));
    }
  }
  return all;
}

bool has_errors(const std::vector<Diagnostic>& diagnostics) {
  return std::ranges::find(diagnostics, Severity::kError, &Diagnostic::severity) !=
         diagnostics.end();
}

}  // namespace hlod
