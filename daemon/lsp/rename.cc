// Renames an instruction within its computation, or a computation within its module.
#include <algorithm>
#include <array>

#include "daemon/lsp/features.h"
#include "daemon/lsp/mentions.h"
#include "daemon/lsp/view.h"
#include "daemon/lsp/wording.h"
#include "ir/syntax/cursor.h"
#include "support/error.h"

namespace hlod {
namespace {

// Without a `%` ahead of them, XLA's lexer reads these as keywords or element types.
bool is_reserved(std::string_view name) {
  constexpr auto kKeywords = std::to_array<std::string_view>(
      {"HloModule", "ENTRY", "ROOT", "FileNames", "FileLocations", "FunctionNames", "StackFrames",
       "true", "false", "inf", "nan", "maximal", "replicated", "manual", "unknown", "unreduced",
       "last_tile_dim_replicate", "shard_as", "shard_like"});
  return std::ranges::count(kKeywords, name) > 0 || element_type_named(name);
}

void check_new_name(const Module& module, Symbol symbol, std::string_view name) {
  const std::string quoted = "'" + abridged(name) + "'";
  if (!is_name(name)) {
    throw Error(quoted + " is no name: use a letter or '_', then those, digits, '.' and '-'");
  }
  if (name == name_of(module, symbol)) return;
  if (is_reserved(name)) throw Error(quoted + " is a keyword of HLO");
  if (symbol.instruction && module.find(module.parent(symbol.instruction), name)) {
    throw Error("this computation already has an instruction named " + quoted);
  }
  if (symbol.computation && module.find_computation(name)) {
    throw Error("this module already has a computation named " + quoted);
  }
}

Json prepare_rename(Call& call) {
  const Caret caret = caret_of(call);
  const std::optional<Mention> mention = mention_at(caret.document(), caret.offset);
  if (!mention) return nullptr;
  return Json::Object{{"range", caret.range(mention->span)},
                      {"placeholder", name_of(caret.module(), mention->symbol)}};
}

Json rename(Call& call) {
  const Caret caret = caret_of(call);
  const std::optional<Mention> target = mention_at(caret.document(), caret.offset);
  if (!target) throw Error("there is no instruction or computation here to rename");
  std::string name = call.params()["newName"].string();
  if (name.starts_with('%')) name.erase(0, 1);
  check_new_name(caret.module(), target->symbol, name);
  std::vector<TextEdit> edits;
  for (const Mention& mention : mentions_of(call, caret.document(), target->symbol)) {
    edits.push_back({caret.unit().in_file(mention.span), name});
  }
  return workspace_edit(call.document(), call.client(), edits);
}

}  // namespace

Feature rename_feature() {
  return {{{"textDocument/prepareRename", prepare_rename}, {"textDocument/rename", rename}},
          {{"renameProvider", Json::Object{{"prepareProvider", true}}}}};
}

}  // namespace hlod
