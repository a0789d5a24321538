// Quick fixes, and an action for each loaded pass.
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "daemon/lsp/editor_diagnostics.h"
#include "daemon/lsp/features.h"
#include "daemon/lsp/hints.h"
#include "daemon/lsp/pass_actions.h"
#include "daemon/lsp/session.h"
#include "daemon/lsp/view.h"
#include "daemon/lsp/wording.h"
#include "daemon/workspace/diagnostics.h"
#include "plugins/host/service.h"

namespace hlod {
namespace {

constexpr const char* kQuickFix = "quickfix";
constexpr const char* kRunPass = "source.hlod";
// Of a long selection, only the start is searched for unused and loop-invariant instructions.
constexpr size_t kLongestSelection = 4096;

bool is_blank(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isspace); }

// The statement's whole lines if it has them to itself. A comment beside it stays.
Span span_to_remove(const Document& document, Span statement) {
  const Span lines{document.line_start(document.position_of(statement.begin).line),
                   document.line_start(document.position_of(statement.end).line + 1)};
  const bool is_alone = is_blank(document.text({lines.begin, statement.begin})) &&
                        is_blank(document.text({statement.end, lines.end}));
  return is_alone ? lines : statement;
}

class ActionList {
 public:
  explicit ActionList(Call& call)
      : call_(call),
        session_(session_of(call.client())),
        passes_(call),
        table_(call.services().get<PluginService>().passes()) {}

  Json run() {
    for (const Excerpt& excerpt : excerpts_in(call_.document(), call_.client(), range())) {
      add_fixes(excerpt);
      add_hint_fixes(excerpt);
    }
    for (const PassRef& pass : table_.passes()) {
      const PassInfo& info = *pass.info;
      const std::string what = info.description.empty() ? "" : ": " + abridged(info.description);
      add(passes_.action(absl::StrCat("Run ", info.name, what),
                         absl::StrCat(kRunPass, ".", info.name), info.name));
    }
    return std::move(actions_);
  }

 private:
  Field range() const { return call_.params()["range"]; }

  bool is_wanted(const std::string& kind) const {
    const Field only = call_.params()["context"]["only"];
    return !only || std::ranges::any_of(only.strings(), [&](const std::string& wanted) {
      return wanted.empty() || kind == wanted || kind.starts_with(wanted + ".");
    });
  }

  void add(Json action) {
    if (action.is_null() || !is_wanted(Field(action)["kind"].string())) return;
    if (session_.capability({"textDocument", "codeAction", "codeActionLiteralSupport"})) {
      actions_.push_back(std::move(action));
    } else if (const Json* command = action.find("command")) {
      actions_.push_back(*command);
    }
  }

  void add_for(const Diagnostic& diagnostic, Json action) {
    if (action.is_null()) return;
    const EditorDiagnostics editor(call_.document(), call_.client());
    action.set("diagnostics", Json::Array{editor.json(diagnostic)});
    add(std::move(action));
  }

  Json fix(const std::string& title, const TextEdit& edit) const {
    Json action = Json::Object{{"title", title}, {"kind", kQuickFix}};
    if (session_.supports({"textDocument", "codeAction", "isPreferredSupport"})) {
      action.set("isPreferred", true);
    }
    return action.set("edit", workspace_edit(call_.document(), call_.client(), {edit}));
  }

  void add_fixes(const Excerpt& excerpt) {
    const Document& document = excerpt.document();
    // Editors ask for the caret's place, and a fix anywhere on its line is welcome.
    const size_t last_line = document.position_of(excerpt.span.end).line;
    const Span lines{document.line_start(document.position_of(excerpt.span.begin).line),
                     document.line_start(last_line) + document.line(last_line).size()};
    for (const Diagnostic& local : diagnostics_of(excerpt.unit())) {
      if (!local.fix || !touch(local.where, lines)) continue;
      const Diagnostic diagnostic = excerpt.unit().in_file(local);
      add_for(diagnostic, fix("Change to " + abridged(*local.fix), {diagnostic.where, *local.fix}));
    }
  }

  void add_hint_fixes(const Excerpt& excerpt) {
    Unit& unit = excerpt.unit();
    const auto [begin, end] = excerpt.span;
    InstructionId invariant;
    for (const LocatedStatement& statement :
         excerpt.document().statements_in({begin, std::min(end, begin + kLongestSelection)})) {
      const InstructionId id = statement.instruction;
      if (!invariant && recomputed_in(unit).contains(id)) invariant = id;
      if (!unused_in(unit).contains(id)) continue;
      const Span span = unit.in_file(span_to_remove(unit.document(), statement.syntax.span));
      add_for(unused_hint(unit, id), fix("Remove " + value_name(unit.module(), {id}), {span, ""}));
    }
    if (!invariant) return;
    add_for(invariant_hint(unit, invariant),
            passes_.action("Hoist what loops recompute", kQuickFix, "licm"));
  }

  Call& call_;
  const Session& session_;
  const PassActions passes_;
  const PassTable table_;
  Json::Array actions_;
};

Json code_actions(Call& call) { return ActionList(call).run(); }

}  // namespace

Feature code_actions_feature() {
  return {
      {{"textDocument/codeAction", code_actions}},
      {{"codeActionProvider", Json::Object{{"codeActionKinds", Json::Array{kQuickFix, kRunPass}},
                                           {"resolveProvider", true}}}}};
}

}  // namespace hlod
