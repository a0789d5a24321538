// The editor's buffers, and their diagnostics.
#include <optional>
#include <stdexcept>
#include <utility>

#include "daemon/lsp/editor_diagnostics.h"
#include "daemon/lsp/features.h"
#include "daemon/lsp/hints.h"
#include "daemon/lsp/outline_entries.h"
#include "daemon/lsp/progress.h"
#include "daemon/lsp/session.h"
#include "daemon/methods/positions.h"
#include "daemon/server/edit_watch.h"
#include "daemon/workspace/diagnostics.h"
#include "daemon/workspace/replica.h"
#include "daemon/workspace/workspace.h"

namespace hlod {
namespace {

constexpr int kIncrementalSync = 2;

// Attached to a document, so that a burst of edits is followed by one report.
struct Publication {
  bool is_scheduled = false;
};

Json diagnostics_json(OpenDocument& document, Client& client) {
  Json::Array list;
  const EditorDiagnostics editor(document, client);
  for (const Diagnostic& each : diagnostics_of(document.file())) list.push_back(editor.json(each));
  for (const auto& unit : document.file().units()) {
    for (const Diagnostic& hint : hints_of(*unit)) list.push_back(editor.json(hint));
  }
  return list;
}

Json publish(Call& call) {
  const DocumentLock document = call.workspace().find(call.key(OpenDocument::kEditor));
  if (!document) return nullptr;
  document->attachments().get<Publication>().is_scheduled = false;
  Json params = Json::Object{{"uri", document->uri()}, {"version", document->version()}};
  params.set("diagnostics", diagnostics_json(*document, call.client()));
  call.client().notify("textDocument/publishDiagnostics", std::move(params));
  return nullptr;
}

void publish_soon(OpenDocument& document, Client& client) {
  if (session_of(client).pulls_diagnostics()) return;
  if (std::exchange(document.attachments().get<Publication>().is_scheduled, true)) return;
  client.schedule(document.uri(), publish);
}

Json did_open(Call& call) {
  const Field item = call.params()["textDocument"];
  const int64_t version = item["version"].integer();
  std::optional<Progress> progress;
  if (item["text"].string().size() > kLongText) progress.emplace(call, "Reading HLO");
  const DocumentLock document = call.workspace().open(
      call.key(OpenDocument::kEditor), {.uri = call.uri(),
                                        .content = FileContent{call.take_string(item["text"])},
                                        .version = version,
                                        .client = call.client().id()});
  for (const auto& unit : document->file().units()) unit->verify_and_analyze();
  publish_soon(*document, call.client());
  return nullptr;
}

Json did_change(Call& call) {
  OpenDocument& document = call.document();
  if (document.owner() != OpenDocument::kEditor) {
    throw RpcError(ErrorCode::kInvalidParams, call.uri() + " is not open in this editor");
  }
  const Field version = call.params()["textDocument"]["version"];
  if (version.integer() <= document.version()) {
    version.refuse("more than " + std::to_string(document.version()));
  }
  // First, since even a change that fails and is undone may renumber instructions.
  EditWatch::notify(document);
  auto& history = document.attachments().get<LineHistory>();
  try {
    const size_t modules = document.file().units().size();
    AppliedEdits edits = apply_changes(document.file(), call.params()["contentChanges"],
                                       call.client().encoding(), BadRange::kClamp);
    Replica::of(document)->log(std::move(edits.text));
    for (const LineEdit& edit : edits.lines) history.add(edit);
    // Where separators came or went, lines may have passed from one unit to another.
    const size_t modules_now = document.file().units().size();
    if (modules_now != modules || (modules > 1 && edits.lines.size() > 1)) history.forget();
  } catch (const std::runtime_error& error) {
    // A notification has no reply, and from now on our text is not the editor's.
    show_message(call.client(), Severity::kError,
                 "an edit of " + call.uri() + " failed (" + error.what() + "): open it again");
    throw;
  }
  document.edited(version.integer());
  publish_soon(document, call.client());
  return nullptr;
}

Json did_close(Call& call) {
  const bool was_open = call.workspace().close(call.key(OpenDocument::kEditor));
  if (was_open && !session_of(call.client()).pulls_diagnostics()) {
    call.client().notify("textDocument/publishDiagnostics",
                         Json::Object{{"uri", call.uri()}, {"diagnostics", Json::Array()}});
  }
  return nullptr;
}

Json pull_diagnostics(Call& call) {
  Json report;
  report.set("kind", "full").set("items", diagnostics_json(call.document(), call.client()));
  return report;
}

}  // namespace

Feature sync_feature() {
  return {{{"textDocument/didOpen", did_open},
           {"textDocument/didChange", did_change},
           {"textDocument/didClose", did_close},
           {"textDocument/diagnostic", pull_diagnostics}},
          {{"textDocumentSync", Json::Object{{"openClose", true}, {"change", kIncrementalSync}}},
           {"diagnosticProvider",
            Json::Object{{"interFileDependencies", false}, {"workspaceDiagnostics", false}}}}};
}

}  // namespace hlod
