#include "cli/commands/commands.h"
#include "cli/remote/daemon_client.h"
#include "support/error.h"
#include "support/io/socket.h"

namespace hlod {
namespace {

Json params_from(const Arguments& arguments, Environment& environment) {
  if (!arguments.has("PARAMS")) return nullptr;
  const std::string& given = arguments.value("PARAMS");
  try {
    return Json::parse(given == "-" ? environment.standard_input() : given);
  } catch (const RpcError& error) {
    throw UsageError(std::string("PARAMS is ") + error.what());
  }
}

ExitStatus call(const Arguments& arguments, Environment& environment) {
  const Json params = params_from(arguments, environment);
  DaemonClient daemon = DaemonClient::connect(
      arguments.has("--socket") ? arguments.value("--socket") : default_socket_path());
  if (!daemon.is_same_build()) {
    environment.err("hlod: warning: the daemon is of another version, but holds unsaved edits\n");
  }
  try {
    environment.out(daemon.call(arguments.value("METHOD"), params).dump_indented());
  } catch (const RpcError& error) {
    throw Error(error.what() + (" (" + std::to_string(static_cast<int>(error.code())) + ")"));
  }
  return kSuccess;
}

}  // namespace

Command call_command() {
  return {.name = "call",
          .summary = "Send one request to the daemon, started if need be, and print the result",
          .parameters = {{.name = "METHOD", .help = "Such as module/open", .required = true},
                         {.name = "PARAMS", .help = "A JSON object, or - for standard input"},
                         {.name = "--socket",
                          .value_name = "PATH",
                          .help = "Instead of your default socket"}},
          .examples = {R"(hlod call module/open '{"uri": "file:///tmp/model.hlo"}')",
                       "hlod call daemon/stats", "hlod call daemon/shutdown"},
          .run = call};
}

}  // namespace hlod
