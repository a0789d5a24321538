#include "daemon/lsp/view.h"

#include <algorithm>
#include <utility>

#include "daemon/lsp/session.h"

namespace hlod {

Caret caret_at(OpenDocument& document, const Client& client, Field position) {
  const size_t offset = Positions(document.file(), client.encoding()).offset(position);
  Unit& unit = document.file().unit_at(offset);
  return {{document, unit, client.encoding()}, offset - unit.offset()};
}

Caret caret_of(Call& call) {
  return caret_at(call.document(), call.client(), call.params()["position"]);
}

std::vector<Excerpt> excerpts_in(OpenDocument& document, const Client& client, Field range) {
  const HloFile& file = document.file();
  const Positions positions(file, client.encoding());
  const size_t begin = positions.offset(range["start"]);
  const size_t end = std::max(begin, positions.offset(range["end"]));
  std::vector<Excerpt> excerpts;
  for (const auto& unit : file.units()) {
    const Span whole = unit->in_file(Span{0, unit->document().size()});
    if (whole.begin > end || whole.end < begin) continue;
    const Span span{std::max(begin, whole.begin) - whole.begin,
                    std::min(end, whole.end) - whole.begin};
    excerpts.push_back({{document, *unit, client.encoding()}, span});
  }
  return excerpts;
}

std::vector<View> views_of(OpenDocument& document, const Client& client) {
  std::vector<View> views;
  for (const auto& unit : document.file().units())
    views.emplace_back(document, *unit, client.encoding());
  return views;
}

std::vector<LocatedStatement> statements_of(Call& call, const Excerpt& excerpt) {
  constexpr size_t kSliceBytes = 1024;
  if (excerpt.span.end - excerpt.span.begin > kLargeBuffer) call.run_in_background();
  std::vector<LocatedStatement> statements;
  size_t begin = excerpt.span.begin;
  do {
    call.checkpoint();
    const size_t end = std::min(begin + kSliceBytes, excerpt.span.end);
    for (LocatedStatement& statement : excerpt.document().statements_in({begin, end})) {
      if (statements.empty() || statements.back().syntax.span < statement.syntax.span) {
        statements.push_back(std::move(statement));
      }
    }
    // Past the last statement, so that a long one is parsed once.
    begin = std::max(end, statements.empty() ? 0 : statements.back().syntax.span.end) + 1;
  } while (begin <= excerpt.span.end);
  return statements;
}

Json workspace_edit(OpenDocument& document, Client& client, const std::vector<TextEdit>& edits) {
  Json list = Positions(document.file(), client.encoding()).edits(edits);
  Json edit, change;
  if (session_of(client).supports({"workspace", "workspaceEdit", "documentChanges"})) {
    change.set("textDocument",
               Json::Object{{"uri", document.uri()}, {"version", document.version()}});
    change.set("edits", std::move(list));
    Json::Array changes;
    changes.push_back(std::move(change));
    edit.set("documentChanges", std::move(changes));
  } else {
    change.set(document.uri(), std::move(list));
    edit.set("changes", std::move(change));
  }
  return edit;
}

}  // namespace hlod
