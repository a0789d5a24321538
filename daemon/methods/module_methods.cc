// module/*: modules that belong to the daemon, and outlive the connection that opened them.
#include "daemon/methods/methods.h"
#include "daemon/methods/positions.h"
#include "daemon/methods/proto_json.h"
#include "daemon/methods/work_json.h"
#include "daemon/workspace/diagnostics.h"
#include "daemon/workspace/module_output.h"
#include "daemon/workspace/workspace.h"
#include "support/error.h"

namespace hlod {
namespace {

// Brings the verifier and every analysis up to date, and tells the outcome.
Json state_of(OpenDocument& document, const Call& call, WorkCounts before) {
  HloFile& file = document.file();
  for (const auto& unit : file.units()) unit->verify_and_analyze();
  Json state = Json::Object{{"version", document.version()}};
  state.set(
      "diagnostics",
      Positions(file, call.client().encoding()).diagnostics(document.uri(), diagnostics_of(file)));
  state.set("work", work_json(file.work() -= before));
  return state;
}

Json open(Call& call) {
  std::optional<FileContent> content;
  const Field text = call.params()["text"], proto = call.params()["proto"];
  if (text && proto) throw RpcError(ErrorCode::kInvalidParams, "give either 'text' or 'proto'");
  if (text) content = {call.take_string(text)};
  if (proto) content = proto_in(proto);
  const DocumentLock document = call.workspace().open(
      call.key(OpenDocument::kDaemon), {.uri = call.uri(),
                                        .content = std::move(content),
                                        .client = call.client().id(),
                                        .force = call.params()["force"].boolean_or(false)});
  return state_of(*document, call, {});
}

Json edit(Call& call) {
  OpenDocument& document = call.document();
  if (document.owner() == OpenDocument::kEditor) {
    throw RpcError(ErrorCode::kRequestFailed,
                   call.uri() + " belongs to the editor: change it with textDocument/didChange");
  }
  if (const Field base = call.params()["version"]; base && base.integer() != document.version()) {
    throw RpcError(ErrorCode::kContentModified,
                   "the edit is for version " + std::to_string(base.integer()) +
                       ", but the module is at version " + std::to_string(document.version()));
  }
  const WorkCounts before = document.file().work();
  apply_changes(document.file(), call.params()["changes"], call.client().encoding(),
                BadRange::kRefuse);
  document.edited(document.version() + 1);
  return state_of(document, call, before);
}

Json text(Call& call) {
  Json result;
  result.set("version", call.document().version()).set("text", call.file().text());
  return result;
}

Json proto(Call& call) {
  HloFile& file = call.file();
  check_output_format(file, ModuleFormat::kProto);
  Unit& unit = *file.units().front();
  for (const Diagnostic& diagnostic : unit.syntax_diagnostics()) {
    if (diagnostic.severity != Severity::kError) continue;
    throw Error("only a module that parses has a protobuf: " + diagnostic.message);
  }
  Json result;
  result.set("version", call.document().version())
      .set("proto", proto_json(serialized(unit, ModuleFormat::kProto, /*is_changed=*/false)));
  return result;
}

Json close(Call& call) {
  if (call.workspace().close(call.key(OpenDocument::kDaemon))) return nullptr;
  throw RpcError(ErrorCode::kInvalidParams, call.uri() + " is not open");
}

}  // namespace

std::vector<Method> module_methods() {
  return {{"module/open", open},
          {"module/edit", edit},
          {"module/text", text},
          {"module/proto", proto},
          {"module/close", close}};
}

}  // namespace hlod
