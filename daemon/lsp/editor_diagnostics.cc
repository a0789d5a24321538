#include "daemon/lsp/editor_diagnostics.h"

#include <absl/strings/str_cat.h>

#include "daemon/lsp/hints.h"
#include "daemon/lsp/session.h"
#include "support/unicode.h"

namespace hlod {
namespace {

constexpr int kUnnecessaryTag = 1;

}  // namespace

EditorDiagnostics::EditorDiagnostics(OpenDocument& document, Client& client)
    : uri_(document.uri()), positions_(document.file(), client.encoding()) {
  const Session& session = session_of(client);
  // LSP 3.17 has these capabilities only for pushed diagnostics, and pulling is newer than both.
  const bool knows_all =
      session.pulls_diagnostics() && !session.capability({"textDocument", "publishDiagnostics"});
  has_related_ =
      knows_all || session.supports({"textDocument", "publishDiagnostics", "relatedInformation"});
  has_tags_ =
      knows_all || session.lists({"textDocument", "publishDiagnostics", "tagSupport", "valueSet"},
                                 kUnnecessaryTag);
}

Json EditorDiagnostics::json(Diagnostic diagnostic) const {
  for (Diagnostic::Related& note : diagnostic.related) {
    note.message = printable(note.message);
    if (has_related_) continue;
    const size_t line = positions_.line_and_character(note.where.begin).line;
    absl::StrAppend(&diagnostic.message, "\nline ", line + 1, ": ", note.message);
  }
  if (!has_related_) diagnostic.related.clear();
  diagnostic.message = printable(diagnostic.message);
  Json json = positions_.diagnostic(uri_, diagnostic);
  if (has_tags_ && diagnostic.code == kUnusedCode) json.set("tags", Json::Array{kUnnecessaryTag});
  return json;
}

}  // namespace hlod
