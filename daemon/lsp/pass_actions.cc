// Passes run on a copy of the text, so that the document goes on serving, and on each module by
// itself, so that an error in one does not stop the others.
#include "daemon/lsp/pass_actions.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "daemon/lsp/features.h"
#include "daemon/lsp/progress.h"
#include "daemon/lsp/session.h"
#include "daemon/lsp/view.h"
#include "daemon/lsp/wording.h"
#include "daemon/workspace/run_passes.h"
#include "plugins/host/service.h"
#include "support/error.h"

namespace hlod {
namespace {

constexpr std::string_view kCommand = "hlod.applyPasses";

using Snapshot = std::vector<std::pair<size_t, std::string>>;  // The valid modules, by offset.

Snapshot take_snapshot(Call& call) {
  Snapshot snapshot;
  for (const auto& unit : call.file().units()) {
    if (!obstacle_to_passes(*unit).empty()) continue;
    snapshot.emplace_back(unit->offset(),
                          call.copy_text(unit->in_file(Span{0, unit->document().size()})));
  }
  if (snapshot.empty()) throw Error(obstacle_to_passes(*call.file().units().front()));
  return snapshot;
}

std::vector<TextEdit> edits_of_passes(Call& call, Snapshot& snapshot, const std::string& passes) {
  const PluginService& plugins = call.services().get<PluginService>();
  const Pipeline pipeline = parse_pipeline(passes, plugins.passes());
  plugins.require_current(pipeline);
  const PassSettings settings{
      .edits = true, .limits = plugins.limits(), .cancelled = &call.cancelled()};
  const Progress progress(call, "Running " + abridged(passes), Progress::kCancellable);
  std::vector<TextEdit> edits;
  for (auto& [offset, text] : snapshot) {
    HloFile file(std::move(text));
    try {
      for (TextEdit& edit : run_passes(file, pipeline, settings).edits) {
        edits.push_back({{offset + edit.span.begin, offset + edit.span.end}, std::move(edit.text)});
      }
    } catch (const Error&) {
      call.throw_if_cancelled();
      throw;
    }
    call.throw_if_cancelled();
  }
  return edits;
}

// `request` has `uri` and `passes`. Null if they change nothing.
Json edit_for(Call& call, Field request) {
  const std::string& uri = request["uri"].string();
  const std::string& passes = request["passes"].string();
  if (call.borrow(uri) == nullptr) throw RpcError(ErrorCode::kInvalidParams, uri + " is not open");
  Snapshot snapshot = take_snapshot(call);
  call.release();
  const std::vector<TextEdit> edits = edits_of_passes(call, snapshot, passes);
  if (!edits.empty()) return workspace_edit(call.document(), call.client(), edits);
  show_message(call.client(), Severity::kInformation, abridged(passes) + " changes nothing");
  return nullptr;
}

Json resolve(Call& call) {
  Json action = call.params().json();
  if (!call.params()["data"]) return action;
  Json edit = edit_for(call, call.params()["data"]);
  action.set("edit",
             edit.is_null() ? Json(Json::Object{{"changes", Json::Object()}}) : std::move(edit));
  return action;
}

bool applies_edits(const Session& session) { return session.supports({"workspace", "applyEdit"}); }

// A client that cannot be asked to apply the edit gets it as the result.
Json execute(Call& call) {
  const Field command = call.params()["command"], arguments = call.params()["arguments"];
  if (command.string() != kCommand) command.refuse(kCommand);
  if (arguments.items().size() != 1) arguments.refuse("a list of one object");
  const Field request = arguments.items().front();
  Json edit = edit_for(call, request);
  if (edit.is_null() || !applies_edits(session_of(call.client()))) return edit;
  Json params;
  params.set("label", request["passes"].json()).set("edit", std::move(edit));
  call.client().request("workspace/applyEdit", std::move(params),
                        [&client = call.client()](const Json& response) {
                          if (Field(response)["result"]["applied"].boolean_or(false)) return;
                          show_message(client, Severity::kWarning,
                                       "the editor did not apply the edits of the passes");
                        });
  return nullptr;
}

}  // namespace

PassActions::PassActions(Call& call) : call_(call) {
  const auto& units = call.file().units();
  broken_modules_ = std::ranges::count_if(
      units, [](const auto& unit) { return !obstacle_to_passes(*unit).empty(); });
  if (broken_modules_ == units.size()) obstacle_ = obstacle_to_passes(*units.front());
}

Json PassActions::action(const std::string& title, const std::string& kind,
                         const std::string& passes) const {
  const Session& session = session_of(call_.client());
  const Json request = Json::Object{{"uri", call_.uri()}, {"passes", passes}};
  Json action = Json::Object{{"title", title}, {"kind", kind}};
  if (obstacle_.empty() && broken_modules_ > 0) {
    action.set("title", absl::StrCat(title, " (skips ", counted(broken_modules_, "module"),
                                     " with errors)"));
  }
  // An editor that cannot show a disabled action learns the reason when it tries one.
  if (!obstacle_.empty() && session.supports({"textDocument", "codeAction", "disabledSupport"})) {
    action.set("disabled", Json::Object{{"reason", obstacle_}});
  } else if (session.supports({"textDocument", "codeAction", "dataSupport"}) &&
             session.lists({"textDocument", "codeAction", "resolveSupport", "properties"},
                           "edit")) {
    action.set("data", request);
  } else if (!applies_edits(session)) {
    return nullptr;
  } else {
    action.set("command", Json::Object{{"title", *action.find("title")},
                                       {"command", kCommand},
                                       {"arguments", Json::Array{request}}});
  }
  return action;
}

Feature pass_actions_feature() {
  return {{{"codeAction/resolve", resolve, Method::kConcurrent},
           {"workspace/executeCommand", execute, Method::kConcurrent}},
          {{"executeCommandProvider", Json::Object{{"commands", Json::Array{kCommand}}}}}};
}

}  // namespace hlod
