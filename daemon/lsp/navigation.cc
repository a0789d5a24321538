// Definition, references and highlights.
#include "daemon/lsp/features.h"
#include "daemon/lsp/mentions.h"
#include "daemon/lsp/view.h"

namespace hlod {
namespace {

// Editors ask for highlights whenever the caret moves. Of a name with very many uses they get
// those that can be on the screen.
constexpr size_t kHighlightReach = size_t{1} << 16;
constexpr int kReadAccess = 2, kWriteAccess = 3;

Json definition(Call& call) {
  const Caret caret = caret_of(call);
  const std::optional<Mention> mention = mention_at(caret.document(), caret.offset);
  return mention ? caret.location(definition_of(caret.document(), mention->symbol)) : nullptr;
}

Json references(Call& call) {
  const Caret caret = caret_of(call);
  const bool with_declarations = call.params()["context"]["includeDeclaration"].boolean_or(false);
  const std::optional<Mention> target = mention_at(caret.document(), caret.offset);
  if (!target) return nullptr;
  Json::Array locations;
  for (const Mention& mention : mentions_of(call, caret.document(), target->symbol)) {
    call.checkpoint();
    if (with_declarations || !mention.declares) locations.push_back(caret.location(mention.span));
  }
  return locations;
}

std::vector<Mention> mentions_to_highlight(Call& call, const Caret& caret, Symbol symbol) {
  if (use_count(caret.module(), symbol) <= kManyMentions)
    return mentions_of(call, caret.document(), symbol);
  const Span near{caret.offset - std::min(caret.offset, kHighlightReach),
                  caret.offset + kHighlightReach};
  std::vector<Mention> mentions;
  for (const LocatedStatement& statement : caret.document().statements_in(near)) {
    for (const Mention& mention : mentions_in(caret.document(), statement)) {
      if (mention.symbol == symbol && touch(mention.span, near)) mentions.push_back(mention);
    }
  }
  return mentions;
}

Json highlights(Call& call) {
  const Caret caret = caret_of(call);
  const std::optional<Mention> target = mention_at(caret.document(), caret.offset);
  if (!target) return nullptr;
  Json::Array list;
  for (const Mention& mention : mentions_to_highlight(call, caret, target->symbol)) {
    list.emplace_back()
        .set("range", caret.range(mention.span))
        .set("kind", mention.declares ? kWriteAccess : kReadAccess);
  }
  return list;
}

}  // namespace

Feature navigation_feature() {
  return {{{"textDocument/definition", definition},
           {"textDocument/references", references},
           {"textDocument/documentHighlight", highlights}},
          {{"definitionProvider", true},
           {"referencesProvider", true},
           {"documentHighlightProvider", true}}};
}

}  // namespace hlod
