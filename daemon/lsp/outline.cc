// Document and workspace symbols.
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "daemon/lsp/features.h"
#include "daemon/lsp/mentions.h"
#include "daemon/lsp/outline_entries.h"
#include "daemon/lsp/session.h"
#include "daemon/lsp/view.h"
#include "daemon/workspace/workspace.h"

namespace hlod {
namespace {

constexpr int kFunctionSymbol = 12, kVariableSymbol = 13;
// Editors ask for the outline after every edit. That of a larger module has only computations.
constexpr size_t kMostInstructionsOutlined = 5000;
constexpr size_t kMostMatches = 256;

int kind_of(Symbol symbol) { return symbol.instruction ? kVariableSymbol : kFunctionSymbol; }

// Each computation, and then its instructions.
void for_each_symbol(const Module& module, bool with_instructions, auto visit) {
  for (const ComputationId computation : module.computations()) {
    if (module[computation].is_implicit) continue;
    visit(Symbol{.computation = computation});
    if (!with_instructions) continue;
    for (const InstructionId id : module.instructions(computation)) visit(Symbol{id});
  }
}

// Writes a list of symbols as text: an outline may have a hundred thousand, and editors ask for it
// after every edit.
class SymbolWriter {
 public:
  // As a SymbolInformation.
  void add_flat(const View& view, Symbol symbol, const OutlineEntry& entry) {
    const Module& module = view.module();
    begin(symbol, entry);
    text_ += R"(,"containerName":)";
    Json(symbol.instruction ? module[module.parent(symbol.instruction)].name : module.header().name)
        .dump_to(text_);
    text_ += R"(,"location":{"uri":)";
    Json(view.uri()).dump_to(text_);
    add_range("range", entry.name_start, entry.name_end);
    text_ += "}}";
  }

  // As a DocumentSymbol. A computation takes those that follow as its children, until `close`.
  void add_nested(Symbol symbol, const OutlineEntry& entry) {
    begin(symbol, entry);
    absl::StrAppend(&text_, R"(,"detail":)", entry.detail);
    add_range("selectionRange", entry.name_start, entry.name_end);
    add_range("range", entry.start, entry.end);
    text_ += symbol.computation ? R"(,"children":[)" : "}";
    if (symbol.computation) is_in_children_ = true;
  }

  void close() {
    if (std::exchange(is_in_children_, false)) text_ += "]}";
  }

  size_t count() const { return count_; }
  void append(const SymbolWriter& other) {
    if (count_ > 0 && other.count_ > 0) text_ += ',';
    text_.append(other.text_, 1);
  }
  Json finish() {
    close();
    return Json::Text{std::move(text_ += ']')};
  }

 private:
  void begin(Symbol symbol, const OutlineEntry& entry) {
    ++count_;
    absl::StrAppend(&text_, text_.back() == '[' ? "" : ",", R"({"name":)", entry.name,
                    R"(,"kind":)", kind_of(symbol));
  }

  void add_range(const char* key, LineColumn start, LineColumn end) {
    absl::StrAppend(&text_, ",\"", key, R"(":{"start":{"line":)", start.line, R"(,"character":)",
                    start.column, R"(},"end":{"line":)", end.line, R"(,"character":)", end.column,
                    "}}");
  }

  std::string text_ = "[";
  size_t count_ = 0;
  bool is_in_children_ = false;
};

Json document_symbols(Call& call) {
  call.run_in_background();
  const bool may_nest =
      session_of(call.client())
          .supports({"textDocument", "documentSymbol", "hierarchicalDocumentSymbolSupport"});
  const auto& history = call.document().attachments().get<LineHistory>();
  SymbolWriter symbols;
  for (const View& view : views_of(call.document(), call.client())) {
    const bool is_small = view.module().instruction_count() <= kMostInstructionsOutlined;
    auto& entries = view.unit().attachments().get<OutlineEntries>(view.module());
    entries.begin();
    for_each_symbol(view.module(), is_small, [&](Symbol symbol) {
      call.checkpoint();
      if (symbol.computation) symbols.close();
      const OutlineEntry* entry = entries.next(view, symbol, history);
      if (entry == nullptr) return;
      may_nest ? symbols.add_nested(symbol, *entry) : symbols.add_flat(view, symbol, *entry);
    });
  }
  return symbols.finish();
}

bool contains_ignoring_case(std::string_view name, std::string_view part) {
  const auto same = [](char a, char b) { return absl::ascii_tolower(a) == absl::ascii_tolower(b); };
  return std::search(name.begin(), name.end(), part.begin(), part.end(), same) != name.end();
}

Json workspace_symbols(Call& call) {
  std::string_view query = call.params()["query"].string();
  if (query.starts_with('%')) query.remove_prefix(1);
  SymbolWriter exact, others;
  for (const DocumentSummary& summary : call.workspace().summary().documents) {
    if (summary.key.owner != OpenDocument::kEditor || summary.key.client != call.client().id())
      continue;
    OpenDocument* document = call.borrow(summary.uri);
    if (document == nullptr) continue;
    for (const View& view : views_of(*document, call.client())) {
      for_each_symbol(view.module(), !query.empty(), [&](Symbol symbol) {
        call.checkpoint();
        const std::string name = name_of(view.module(), symbol);
        SymbolWriter& list = name == query ? exact : others;
        if (list.count() == kMostMatches || !contains_ignoring_case(name, query)) return;
        if (const auto entry = make_outline_entry(view, symbol))
          list.add_flat(view, symbol, *entry);
      });
    }
  }
  exact.append(others);
  return exact.finish();
}

}  // namespace

Feature outline_feature() {
  return {{{"textDocument/documentSymbol", document_symbols},
           {"workspace/symbol", workspace_symbols, Method::kConcurrent}},
          {{"documentSymbolProvider", true}, {"workspaceSymbolProvider", true}}};
}

}  // namespace hlod
