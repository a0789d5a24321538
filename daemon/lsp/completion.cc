// Opcodes, element types, operands in scope, attributes and callees.
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "daemon/lsp/features.h"
#include "daemon/lsp/session.h"
#include "daemon/lsp/signatures.h"
#include "daemon/lsp/sorted_names.h"
#include "daemon/lsp/typing.h"
#include "daemon/lsp/view.h"
#include "daemon/lsp/wording.h"
#include "ir/syntax/attribute_parser.h"

namespace hlod {
namespace {

// All are of LSP's first 18, which a client that lists none knows.
enum ItemKind : uint8_t { kFunction = 3, kVariable = 6, kProperty = 10, kKeyword = 14, kType = 7 };

// Names are looked for among this many definitions ahead of the caret, and as many again in
// alphabetical order. The list is then marked incomplete, so that the editor asks as it narrows.
constexpr size_t kReach = 256;
constexpr size_t kMostNames = 50;

class Completer {
 public:
  Completer(Call& call, const Caret& caret)
      : call_(call),
        session_(session_of(call.client())),
        unit_(caret.unit()),
        module_(caret.module()),
        typing_(typing_at(caret.document(), caret.offset)),
        range_(caret.range(typing_.word)) {}

  Json run() {
    const Typing::Slot slot = typing_.slot;
    if (slot == Typing::kShapeOrOpcode) add_element_types();
    if (slot == Typing::kShapeOrOpcode || slot == Typing::kOpcode) add_opcodes();
    if (slot == Typing::kAttribute) add_attributes();
    if (slot == Typing::kOperand) {
      add_names(typing_.instruction, module_.parent(typing_.instruction));
    }
    if (slot == Typing::kCallee) add_names(module_.parent(typing_.instruction), {});
    Json list = Json::Object{{"isIncomplete", is_incomplete_}};
    list.set("items", std::move(items_));
    return list;
  }

 private:
  Json& add(std::string_view label, ItemKind kind, std::string_view text) {
    Json edit;
    edit.set("range", range_).set("newText", text);
    const size_t rank = items_.size();
    Json& item = items_.emplace_back().set("label", label);
    const Session::Path kinds = {"textDocument", "completion", "completionItemKind", "valueSet"};
    if (!session_.capability(kinds) || session_.lists(kinds, int{kind}))
      item.set("kind", int{kind});
    return item.set("sortText", absl::StrCat(absl::Dec(rank, absl::kZeroPad3)))
        .set("textEdit", std::move(edit));
  }

  void add_element_types() {
    for (int i = static_cast<int>(ElementType::kPred); i <= static_cast<int>(ElementType::kToken);
         ++i) {
      const std::string_view name = name_of(static_cast<ElementType>(i));
      add(name, kType, name);
    }
  }

  void add_opcodes() {
    for (int i = 0; i < static_cast<int>(Opcode::kTupleSelect); ++i) {
      const auto opcode = static_cast<Opcode>(i);
      const std::string_view name = name_of(opcode);
      add(name, kKeyword, name).set("detail", signature_of(opcode, name).label);
    }
  }

  void add_attribute(Attr key, std::string_view detail) {
    if (std::ranges::count(typing_.attributes, key) > 0) return;
    const size_t end = typing_.word.end;
    const bool has_value = unit_.document().text({end, end + 1}) == "=";
    add(name_of(key), kProperty, std::string(name_of(key)) + (has_value ? "" : "="))
        .set("detail", detail);
  }

  void add_attributes() {
    if (const std::optional<Opcode> opcode = opcode_spelt(typing_.opcode)) {
      for (const bool required : {true, false}) {
        for (const AttributeRule& rule : info(*opcode).attributes) {
          if (rule.required == required)
            add_attribute(rule.key, required ? "required" : "optional");
        }
      }
    }
    for (int i = 0; i < static_cast<int>(Attr::kOpaqueOpcode); ++i) {
      const auto key = static_cast<Attr>(i);
      if (is_common_attribute(key)) add_attribute(key, "of any instruction");
    }
  }

  // Of what is defined ahead of `user`, the nearest first.
  template <typename Key>
  void add_names(Key user, ComputationId scope) {
    const std::string_view prefix =
        std::string_view(typing_.prefix).substr(typing_.prefix.starts_with('%') ? 1 : 0);
    Key id = module_.previous(user);
    for (size_t n = 0; id && n < kReach && items_.size() < kMostNames; ++n) {
      if (std::string_view(module_[id].name).starts_with(prefix)) add_name(id);
      id = module_.previous(id);
    }
    is_incomplete_ = id || !prefix.empty();
    if (!id || prefix.empty()) return;
    SortedNames& names = unit_.attachments().get<SortedNames>(module_);
    names.update(call_);
    const size_t most = items_.size() + kMostNames;
    for (const Symbol symbol : names.starting_with(scope, prefix, kReach)) {
      const Key far = std::get<Key>(std::pair(symbol.instruction, symbol.computation));
      if (items_.size() < most && module_.order(far) <= module_.order(id)) add_name(far);
    }
  }

  void add_name(InstructionId id) {
    add_name(module_[id].name.str(), kVariable, shape_summary(module_[id].shape));
  }

  void add_name(ComputationId id) {
    if (module_[id].is_implicit) return;
    add_name(module_[id].name, kFunction, counted(module_.parameters(id).size(), "parameter"));
  }

  void add_name(const std::string& name, ItemKind kind, const std::string& detail) {
    if (name.empty()) return;
    const bool typed_percent = typing_.prefix.starts_with('%');
    add(name, kind, typed_percent || typing_.uses_percent ? "%" + name : name)
        .set("detail", detail)
        .set("filterText", typed_percent ? "%" + name : name);
  }

  Call& call_;
  const Session& session_;
  Unit& unit_;
  const Module& module_;
  const Typing typing_;
  const Json range_;
  Json::Array items_;
  bool is_incomplete_ = false;
};

Json completion(Call& call) { return Completer(call, caret_of(call)).run(); }

}  // namespace

Feature completion_feature() {
  return {{{"textDocument/completion", completion}},
          {{"completionProvider", Json::Object{{"triggerCharacters", Json::Array{"%", "="}}}}}};
}

}  // namespace hlod
