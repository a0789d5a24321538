// After an instruction's operands: where a tuple's element comes from, why there is a copy, what to
// change, and what is unused or loop-invariant.
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "daemon/lsp/explanations.h"
#include "daemon/lsp/features.h"
#include "daemon/lsp/hints.h"
#include "daemon/lsp/progress.h"
#include "daemon/lsp/session.h"
#include "daemon/lsp/view.h"
#include "daemon/lsp/wording.h"
#include "daemon/workspace/diagnostics.h"

namespace hlod {
namespace {

constexpr size_t kMostOrigins = 3, kMostReasons = 3;

// Attached to a document, so that a burst of requests schedules the work once.
struct ScheduledReasons {
  std::optional<int64_t> version;
};

Explanations& reasons_of(Unit& unit) { return unit.attachments().get<Explanations>(unit.module()); }

// A long module is not analysed anew after every edit, unless a copy is there to be explained.
bool wants_new_reasons(Unit& unit, const std::vector<LocatedStatement>& in_view) {
  const auto is_copy = [](const LocatedStatement& statement) {
    return statement.syntax.operation.instruction.opcode == Opcode::kCopy;
  };
  const size_t size = unit.document().size();
  const bool lacks_advice = size <= kMostAdvisedBytes && !reasons_of(unit).were_worked_out();
  return !reasons_of(unit).is_current() &&
         (size <= kLongText || lacks_advice || std::ranges::any_of(in_view, is_copy)) &&
         !has_errors(diagnostics_of(unit));
}

// Scheduled work: explains the copies on the replica, and has the editor ask for hints again.
Json explain_copies(Call& call) {
  call.run_on_replica();
  std::map<size_t, Explanations::Table> tables;  // By the module's offset.
  {
    std::optional<Progress> progress;
    if (call.file().size() > kLongText) progress.emplace(call, "Explaining copies");
    for (const auto& unit : call.file().units()) {
      call.throw_if_cancelled();
      if (!has_errors(diagnostics_of(*unit)))
        tables[unit->offset()] = Explanations::work_out(*unit);
    }
  }
  call.leave_replica();
  for (auto& [offset, table] : tables)
    reasons_of(call.file().unit_at(offset)).remember(std::move(table));
  call.client().request("workspace/inlayHint/refresh", nullptr);
  return nullptr;
}

// An editor that can be told to ask again gets the old reasons meanwhile. Another has to wait.
void update_reasons(Call& call, Unit& unit) {
  OpenDocument& document = call.document();
  const bool is_large =
      document.owner() == OpenDocument::kEditor && document.file().size() > kLargeBuffer;
  if (is_large &&
      session_of(call.client()).supports({"workspace", "inlayHint", "refreshSupport"})) {
    auto& scheduled = document.attachments().get<ScheduledReasons>().version;
    if (std::exchange(scheduled, document.version()) != document.version()) {
      call.client().schedule(document.uri(), explain_copies);
    }
    return;
  }
  call.run_on_replica();
  reasons_of(unit).remember(Explanations::work_out(unit));
}

std::vector<std::string> labels_of(Unit& unit, InstructionId id) {
  const Module& module = unit.module();
  std::vector<std::string> labels;
  if (module[id].opcode == Opcode::kGetTupleElement) {
    const std::vector<Position> origins = unit.analyses().values({id});
    if (!origins.empty()) {
      labels.push_back("from " + value_names(module, origins, kMostOrigins, Markup::kPlain));
    }
  }
  Explanations& explanations = reasons_of(unit);
  const std::span<const std::string> reasons = explanations.at(id);
  for (const std::string& reason : reasons.first(std::min(reasons.size(), kMostReasons))) {
    labels.push_back(explanations.is_current() ? reason : "before the last edits: " + reason);
  }
  if (reasons.size() > kMostReasons) {
    labels.push_back(absl::StrCat("and ", reasons.size() - kMostReasons, " more"));
  }
  const auto add_unlisted = [&](const std::set<InstructionId>& ids, std::string_view label) {
    if (ids.size() > kMostHintsListed && ids.contains(id)) labels.emplace_back(label);
  };
  add_unlisted(unused_in(unit), kUnusedCode);
  add_unlisted(recomputed_in(unit), kInvariantCode);
  return labels;
}

Json inlay_hints(Call& call) {
  Json::Array hints;
  for (const Excerpt& excerpt :
       excerpts_in(call.document(), call.client(), call.params()["range"])) {
    const std::vector<LocatedStatement> statements = statements_of(call, excerpt);
    if (wants_new_reasons(excerpt.unit(), statements)) update_reasons(call, excerpt.unit());
    for (const LocatedStatement& statement : statements) {
      call.checkpoint();
      // Not at the end of the line, where metadata would push it out of sight.
      const size_t at = statement.syntax.operation.operands_span.end;
      if (!statement.instruction || !touch({at, at}, excerpt.span)) continue;
      for (const std::string& label : labels_of(excerpt.unit(), statement.instruction)) {
        hints.push_back(Json::Object{
            {"position", excerpt.position(at)}, {"label", abridged(label)}, {"paddingLeft", true}});
      }
    }
  }
  return hints;
}

}  // namespace

Feature inlay_hints_feature() {
  return {{{"textDocument/inlayHint", inlay_hints}}, {{"inlayHintProvider", true}}};
}

}  // namespace hlod
