#include "daemon/lsp/lifecycle.h"

#include <algorithm>
#include <array>

#include "daemon/server/methods.h"
#include "daemon/system/version.h"

namespace hlod {
namespace {

using Object = Json::Object;

bool needs_session(std::string_view method) {
  constexpr std::array<std::string_view, 7> kPrefixes = {
      "textDocument/",   "workspace",  "callHierarchy/", "codeAction/",
      "completionItem/", "inlayHint/", "shutdown"};
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return method.starts_with(prefix); });
}

Encoding choose_encoding(Field capabilities) {
  const Field offered = capabilities["general"]["positionEncodings"];
  return offered && std::ranges::count(offered.strings(), "utf-8") > 0 ? Encoding::kUtf8
                                                                       : Encoding::kUtf16;
}

Json server_capabilities(Encoding encoding) {
  constexpr int kIncrementalSync = 2;
  return Object{{"positionEncoding", encoding == Encoding::kUtf8 ? "utf-8" : "utf-16"},
                {"textDocumentSync", Object{{"openClose", true}, {"change", kIncrementalSync}}},
                {"diagnosticProvider",
                 Object{{"interFileDependencies", false}, {"workspaceDiagnostics", false}}},
                {"hoverProvider", true}};
}

Json initialize(Call& call) {
  Session& session = session_of(call.client());
  if (session.phase != Session::kNew) {
    throw RpcError(ErrorCode::kInvalidRequest, "'initialize' may be sent only once");
  }
  session.initialize_params = call.params().json();
  session.pulls_diagnostics =
      static_cast<bool>(session.capabilities()["textDocument"]["diagnostic"]);
  call.client().set_encoding(choose_encoding(session.capabilities()));
  call.client().set_exit_status(1);  // Until it shuts down as it should.
  session.phase = Session::kRunning;
  return Object{{"capabilities", server_capabilities(call.client().encoding())},
                {"serverInfo", Object{{"name", "hlod"}, {"version", version()}}}};
}

Json initialized(Call& /*call*/) { return nullptr; }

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

std::vector<Method> lifecycle_methods() {
  return {{"initialize", initialize, Method::kImmediate},
          {"initialized", initialized, Method::kImmediate},
          {"shutdown", shut_down, Method::kImmediate},
          {"exit", exit, Method::kImmediate}};
}

}  // namespace hlod
