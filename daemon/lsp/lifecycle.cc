#include "daemon/lsp/lifecycle.h"

#include <algorithm>
#include <array>

#include "daemon/lsp/features.h"
#include "daemon/lsp/session.h"
#include "plugins/host/service.h"
#include "support/error.h"
#include "support/io/version.h"

namespace hlod {
namespace {

using Object = Json::Object;

bool needs_session(std::string_view method) {
  constexpr std::array<std::string_view, 7> kPrefixes = {
      "textDocument/",   "workspace",  "callHierarchy/", "codeAction/",
      "completionItem/", "inlayHint/", "shutdown"};
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return method.starts_with(prefix); });
}

Json server_capabilities(const Session& session, Encoding encoding) {
  Json capabilities;
  capabilities.set("positionEncoding", encoding == Encoding::kUtf8 ? "utf-8" : "utf-16");
  for (Feature& feature : features()) {
    for (auto& [name, value] : feature.capabilities) capabilities.set(name, std::move(value));
  }
  // LSP allows these options only where the client knows of them.
  if (!session.supports({"textDocument", "rename", "prepareSupport"})) {
    capabilities.set("renameProvider", true);
  }
  if (!session.capability({"textDocument", "codeAction", "codeActionLiteralSupport"})) {
    capabilities.set("codeActionProvider", true);
  }
  return capabilities;
}

// Only the editor's settings name plugins. Nothing is ever looked for in a workspace.
std::vector<std::string> plugin_paths(Field initialize_params) {
  const Field paths = initialize_params["initializationOptions"]["plugins"];
  return paths ? paths.strings() : std::vector<std::string>();
}

void load_plugin(Call& call, const std::string& path) {
  try {
    if (!path.starts_with('/')) throw Error("the plugin '" + path + "' needs an absolute path");
    for (const PluginEvent& event : call.services().get<PluginService>().load(path)) {
      if (!event.plugin) show_message(call.client(), Severity::kError, event.error);
    }
  } catch (const Error& error) {
    show_message(call.client(), Severity::kError, error.what());
  }
}

Json initialize(Call& call) {
  Session& session = session_of(call.client());
  if (session.phase != Session::kNew) {
    throw RpcError(ErrorCode::kInvalidRequest, "'initialize' may be sent only once");
  }
  session.initialize_params = call.params().json();
  const bool has_utf8 = session.lists({"general", "positionEncodings"}, "utf-8");
  call.client().set_encoding(has_utf8 ? Encoding::kUtf8 : Encoding::kUtf16);
  call.client().set_exit_status(1);  // Until it shuts down as it should.
  session.phase = Session::kRunning;
  return Object{{"capabilities", server_capabilities(session, call.client().encoding())},
                {"serverInfo", Object{{"name", "hlod"}, {"version", version()}}}};
}

Json initialized(Call& call) {
  const Field params(session_of(call.client()).initialize_params);
  for (const std::string& path : plugin_paths(params)) load_plugin(call, path);
  return nullptr;
}

Json shut_down(Call& call) {
  session_of(call.client()).phase = Session::kShutDown;
  call.client().set_exit_status(0);
  return nullptr;
}

Json exit(Call& call) {
  call.client().set_exit_status(session_of(call.client()).phase == Session::kShutDown ? 0 : 1);
  call.client().finish(Client::Ending::kConnection);
  return nullptr;
}

}  // namespace

void check_lifecycle(Client& client, std::string_view method) {
  const Session::Phase phase = session_of(client).phase;
  if (phase == Session::kNew && needs_session(method)) {
    throw RpcError(ErrorCode::kServerNotInitialized, "send 'initialize' first");
  }
  if (phase == Session::kShutDown && method != "exit") {
    throw RpcError(ErrorCode::kInvalidRequest, "only 'exit' may follow 'shutdown'");
  }
}

Feature lifecycle_feature() {
  return {{{"initialize", initialize, Method::kImmediate},
           {"initialized", initialized, Method::kImmediate},
           {"shutdown", shut_down, Method::kImmediate},
           {"exit", exit, Method::kImmediate}}};
}

}  // namespace hlod
