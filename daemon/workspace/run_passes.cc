#include "daemon/workspace/run_passes.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "daemon/workspace/diagnostics.h"
#include "daemon/workspace/module_output.h"
#include "ir/document/text_edits.h"
#include "plugins/host/pass_session.h"
#include "support/error.h"

namespace hlod {
namespace {

std::optional<Span> locate(const Unit& unit, const Remark& remark) {
  const ComputationId scope = unit.module().find_computation(remark.computation);
  const InstructionId id = scope ? unit.module().find(scope, remark.instruction) : InstructionId{};
  const std::optional<Span> span = id ? unit.document().name_span_of(id) : std::nullopt;
  return span ? std::optional(unit.in_file(*span)) : span;
}

PassTarget target_of(Unit& unit) {
  return {.module = unit.module(),
          .attachments = unit.attachments(),
          .analyses = [&unit]() -> const Analyses& { return unit.analyses(); },
          .faults = [&unit] { return faults_of(unit); }};
}

void run_on_unit(Unit& unit, const Pipeline& pipeline, const PassSettings& settings,
                 ModuleFormat format, PassResult& result) {
  if (settings.edits) unit.bind_to_text();
  const size_t first_remark = result.remarks.size();
  {
    PassSession session(target_of(unit), settings, result);
    const bool changed = session.run(pipeline);
    result.changed = result.changed || changed;
    if (settings.text) result.text += serialized(unit, format, /*is_changed=*/changed);
    if (settings.edits && changed) {
      for (TextEdit& edit : text_edits(unit.document(), session.transaction())) {
        result.edits.push_back({unit.in_file(edit.span), std::move(edit.text)});
      }
    }
    if (settings.will_apply) session.leave_bookmarks();
  }
  if (format == ModuleFormat::kProto && !settings.edits) return;  // No text is made for remarks.
  // Only now does the module agree with its text again.
  for (LocatedRemark& remark : std::span(result.remarks).subspan(first_remark)) {
    remark.span = locate(unit, remark);
  }
}

}  // namespace

std::string obstacle_to_passes(Unit& unit) {
  const std::vector<Diagnostic> diagnostics = diagnostics_of(unit);
  const auto error = std::ranges::find(diagnostics, Severity::kError, &Diagnostic::severity);
  if (error == diagnostics.end()) return {};
  const size_t line = unit.first_line() + unit.document().position_of(error->where.begin).line;
  return absl::StrCat("passes need a module without errors, but line ", line + 1,
                      " has one: ", error->message);
}

PassResult run_passes(HloFile& file, const Pipeline& pipeline, const PassSettings& settings,
                      ModuleFormat format) {
  check_output_format(file, format);
  for (const std::unique_ptr<Unit>& unit : file.units()) {
    if (const std::string obstacle = obstacle_to_passes(*unit); !obstacle.empty())
      throw Error(obstacle);
  }
  PassResult result;
  for (const std::unique_ptr<Unit>& unit : file.units()) {
    if (settings.text && unit != file.units().front()) result.text += kModuleSeparator;
    run_on_unit(*unit, pipeline, settings, format, result);
  }
  return result;
}

void note_applied(const PassResult& result) {
  for (const auto& [weak, bookmark] : result.bookmarks) {
    if (const std::shared_ptr<Backlog> backlog = weak.lock()) backlog->reset(bookmark);
  }
}

}  // namespace hlod
