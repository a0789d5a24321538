// After an instruction's operands: where a tuple's element comes from, why there is a copy, and
// what is needless.
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <mutex>

#include "daemon/lsp/copy_reasons.h"
#include "daemon/lsp/features.h"
#include "daemon/lsp/hints.h"
#include "daemon/lsp/progress.h"
#include "daemon/lsp/view.h"
#include "daemon/lsp/wording.h"
#include "daemon/workspace/diagnostics.h"
#include "support/error.h"
#include "support/io/log.h"

namespace hlod {
namespace {

constexpr size_t kMostOrigins = 3, kMostReasons = 2;

// Attached to a document, so that a burst of requests works out its copies once.
struct CopyTurn {
  std::shared_ptr<std::mutex> mutex = std::make_shared<std::mutex>();
};

CopyReasons& reasons_of(Unit& unit) { return unit.attachments().get<CopyReasons>(unit.module()); }

bool shows_copy(const Excerpt& excerpt) {
  return std::ranges::any_of(excerpt.document().statements_in(excerpt.span), [](const auto& s) {
    return s.syntax.operation.instruction.opcode == Opcode::kCopy;
  });
}

// A long module is not analysed anew after every edit, unless a copy is there to be explained.
bool wants_new_reasons(const Excerpt& excerpt) {
  return !reasons_of(excerpt.unit()).is_current() &&
         (excerpt.document().size() <= kLongText || shows_copy(excerpt)) &&
         !has_errors(diagnostics_of(excerpt.unit()));
}

struct UnexplainedModule {
  size_t offset = 0;
  uint64_t revision = 0;
  std::string text;
};

std::vector<UnexplainedModule> unexplained_modules(Call& call) {
  const DocumentLock document = lock_editor_document(call, call.uri());
  std::vector<UnexplainedModule> snapshots;
  for (const Excerpt& excerpt : excerpts_in(*document, call.client(), call.params()["range"])) {
    if (!wants_new_reasons(excerpt)) continue;
    Unit& unit = excerpt.unit();
    snapshots.push_back({unit.offset(), reasons_of(unit).revision(), unit.document().text()});
  }
  return snapshots;
}

void update_copy_reasons(Call& call) {
  const auto mutex = lock_editor_document(call, call.uri())->attachments().get<CopyTurn>().mutex;
  const std::lock_guard turn(*mutex);
  call.throw_if_cancelled();
  for (UnexplainedModule& snapshot : unexplained_modules(call)) {
    std::optional<Progress> progress;
    if (snapshot.text.size() > kLongText) progress.emplace(call, "Explaining copies");
    CopyReasons::Table table;
    try {
      table = CopyReasons::work_out(std::move(snapshot.text));
    } catch (const Error& past_limit) {
      log(LogLevel::kInfo, std::string("no reasons for copies: ") + past_limit.what());
    }
    const DocumentLock document = lock_editor_document(call, call.uri());
    reasons_of(document->file().unit_at(snapshot.offset))
        .remember(std::move(table), snapshot.revision);
  }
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
  CopyReasons& copies = reasons_of(unit);
  const std::span<const std::string> reasons = copies.at(id);
  for (const std::string& reason : reasons.first(std::min(reasons.size(), kMostReasons))) {
    labels.push_back(copies.is_current() ? reason : "before the last edits: " + reason);
  }
  if (reasons.size() > kMostReasons) {
    labels.push_back(absl::StrCat("and ", reasons.size() - kMostReasons, " more"));
  }
  const auto add_unlisted = [&](const std::set<InstructionId>& ids, std::string_view label) {
    if (ids.size() > kMostHintsListed && ids.contains(id)) labels.emplace_back(label);
  };
  const Waste& waste = waste_of(unit);
  add_unlisted(waste.unused(), kUnusedCode);
  add_unlisted(waste.recomputed(), kInvariantCode);
  return labels;
}

Json inlay_hints(Call& call) {
  update_copy_reasons(call);
  const DocumentLock document = lock_editor_document(call, call.uri());
  Json::Array hints;
  for (const Excerpt& excerpt : excerpts_in(*document, call.client(), call.params()["range"])) {
    for (const LocatedStatement& statement : excerpt.document().statements_in(excerpt.span)) {
      call.throw_if_cancelled();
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
  return {{{"textDocument/inlayHint", inlay_hints, Method::kConcurrent}},
          {{"inlayHintProvider", true}}};
}

}  // namespace hlod
