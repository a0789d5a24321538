// Document and workspace symbols.
#include <absl/strings/ascii.h>

#include <algorithm>

#include "daemon/lsp/features.h"
#include "daemon/lsp/mentions.h"
#include "daemon/lsp/session.h"
#include "daemon/lsp/view.h"
#include "daemon/lsp/wording.h"
#include "daemon/workspace/workspace.h"

namespace hlod {
namespace {

constexpr int kFunctionSymbol = 12, kVariableSymbol = 13;
// Editors ask for the outline after every edit. That of a larger module has only computations.
constexpr size_t kMostInstructionsOutlined = 5000;
constexpr size_t kMostMatches = 256;

int kind_of(Symbol symbol) { return symbol.instruction ? kVariableSymbol : kFunctionSymbol; }

// None for what has no statement or no name.
std::optional<Span> extent_of(const View& view, Symbol symbol) {
  if (name_of(view.module(), symbol).empty()) return std::nullopt;
  return symbol.instruction ? view.document().span_of(symbol.instruction)
                            : view.document().span_of(symbol.computation);
}

// Each computation, and then its instructions.
void for_each_symbol(const Module& module, bool with_instructions, auto visit) {
  for (const ComputationId computation : module.computations()) {
    if (module[computation].is_implicit) continue;
    visit(Symbol{.computation = computation});
    if (!with_instructions) continue;
    for (const InstructionId id : module.instructions(computation)) visit(Symbol{id});
  }
}

Json flat_symbol(const View& view, Symbol symbol) {
  const Module& module = view.module();
  Json json = Json::Object{{"name", name_of(module, symbol)}, {"kind", kind_of(symbol)}};
  json.set("location", view.location(definition_of(view.document(), symbol)));
  json.set("containerName", symbol.instruction ? module[module.parent(symbol.instruction)].name
                                               : module.header().name);
  return json;
}

Json nested_symbol(const View& view, Symbol symbol, Span extent) {
  const Module& module = view.module();
  Json json = Json::Object{{"name", name_of(module, symbol)}, {"kind", kind_of(symbol)}};
  json.set("range", view.range(extent));
  json.set("selectionRange", view.range(definition_of(view.document(), symbol)));
  json.set("detail", symbol.instruction ? shape_summary(module[symbol.instruction].shape)
                                        : counted(module.size(symbol.computation), "instruction"));
  if (symbol.computation) json.set("children", Json::Array());
  return json;
}

Json document_symbols(Call& call) {
  const bool may_nest =
      session_of(call.client())
          .supports({"textDocument", "documentSymbol", "hierarchicalDocumentSymbolSupport"});
  Json::Array symbols;
  for (const View& view : views_of(call.document(), call.client())) {
    const bool is_small = view.module().instruction_count() <= kMostInstructionsOutlined;
    Json::Array* children = &symbols;
    for_each_symbol(view.module(), is_small, [&](Symbol symbol) {
      call.throw_if_cancelled();
      if (symbol.computation) children = &symbols;
      const std::optional<Span> extent = extent_of(view, symbol);
      if (!extent) return;
      children->push_back(may_nest ? nested_symbol(view, symbol, *extent)
                                   : flat_symbol(view, symbol));
      if (Json* inner = children->back().find("children")) children = inner->get_if<Json::Array>();
    });
  }
  return symbols;
}

bool contains_ignoring_case(std::string_view name, std::string_view part) {
  const auto same = [](char a, char b) { return absl::ascii_tolower(a) == absl::ascii_tolower(b); };
  return std::search(name.begin(), name.end(), part.begin(), part.end(), same) != name.end();
}

Json workspace_symbols(Call& call) {
  std::string_view query = call.params()["query"].string();
  if (query.starts_with('%')) query.remove_prefix(1);
  Json::Array exact, others;
  for (const DocumentKey& key : call.workspace().editor_documents(call.client().id())) {
    const DocumentLock document = call.workspace().find(key);
    if (!document) continue;
    for (const View& view : views_of(*document, call.client())) {
      for_each_symbol(view.module(), !query.empty(), [&](Symbol symbol) {
        call.throw_if_cancelled();
        const std::string name = name_of(view.module(), symbol);
        Json::Array& list = name == query ? exact : others;
        if (list.size() < kMostMatches && contains_ignoring_case(name, query) &&
            extent_of(view, symbol)) {
          list.push_back(flat_symbol(view, symbol));
        }
      });
    }
  }
  std::ranges::move(others, std::back_inserter(exact));
  return exact;
}

}  // namespace

Feature outline_feature() {
  return {{{"textDocument/documentSymbol", document_symbols},
           {"workspace/symbol", workspace_symbols, Method::kConcurrent}},
          {{"documentSymbolProvider", true}, {"workspaceSymbolProvider", true}}};
}

}  // namespace hlod
