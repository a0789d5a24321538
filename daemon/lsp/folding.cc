// Computations and the stack-frame tables fold.
#include <algorithm>
#include <utility>

#include "daemon/lsp/features.h"
#include "daemon/lsp/session.h"
#include "daemon/lsp/view.h"

namespace hlod {
namespace {

size_t line_of(const View& view, size_t offset) {
  return view.unit().first_line() + view.document().position_of(offset).line;
}

void add_fold(Json::Array& folds, size_t first, size_t last) {
  if (last > first) folds.push_back(Json::Object{{"startLine", first}, {"endLine", last}});
}

void add_table_folds(Json::Array& folds, const View& view, size_t end_of_preamble) {
  for (const LocatedStatement& statement : view.document().statements_in({0, end_of_preamble})) {
    if (statement.syntax.kind != Statement::kStackFrames) continue;
    const Span span = statement.syntax.span;
    add_fold(folds, line_of(view, span.begin), line_of(view, span.end));
  }
}

Json folding_ranges(Call& call) {
  call.run_in_background();
  Json::Array folds;
  for (const View& view : views_of(call.document(), call.client())) {
    bool is_first = true;
    for (const ComputationId id : view.module().computations()) {
      call.checkpoint();
      const std::optional<Span> span = view.document().span_of(id);
      if (!span) continue;
      if (std::exchange(is_first, false)) add_table_folds(folds, view, span->begin);
      // The line of the closing brace stays in view.
      add_fold(folds, line_of(view, span->begin),
               std::max<size_t>(line_of(view, span->end), 1) - 1);
    }
  }
  if (const Json* limit =
          session_of(call.client()).capability({"textDocument", "foldingRange", "rangeLimit"})) {
    folds.resize(std::min(folds.size(), Field(*limit, "rangeLimit").index()));
  }
  return folds;
}

}  // namespace

Feature folding_feature() {
  return {{{"textDocument/foldingRange", folding_ranges}}, {{"foldingRangeProvider", true}}};
}

}  // namespace hlod
