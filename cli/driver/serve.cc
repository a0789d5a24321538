#include "cli/driver/serve.h"

#include <unistd.h>

#include <algorithm>

#include "cli/driver/run.h"
#include "cli/remote/command_methods.h"
#include "daemon/lsp/features.h"
#include "daemon/methods/hosting.h"
#include "daemon/methods/parameters.h"
#include "daemon/server/server.h"
#include "support/error.h"
#include "support/io/log.h"

namespace hlod {
namespace {

constexpr int64_t kDefaultIdleSeconds = int64_t{3} * 60 * 60;
constexpr int64_t kLargestSetting = int64_t{1} << 32;  // In any unit, as good as no limit.

std::vector<Parameter> with_server_parameters(std::vector<Parameter> parameters) {
  parameters.push_back({.name = "--memory-budget",
                        .value_name = "MIB",
                        .help = "Drop saved modules past this (default: a quarter of the memory)",
                        .variable = "HLOD_MEMORY_BUDGET"});
  parameters.push_back({.name = "--log-level",
                        .value_name = "LEVEL",
                        .help = "What to log on standard error (default: warning)",
                        .choices = {kLogLevelNames.begin(), kLogLevelNames.end()},
                        .variable = "HLOD_LOG_LEVEL"});
  parameters.push_back(
      {.name = "--synchronous", .help = "Handle one message at a time, for tests"});
  parameters.insert(parameters.end(),
                    {plugin_parameter(), time_limit_parameter(), memory_limit_parameter()});
  return parameters;
}

void apply_log_level(const Arguments& arguments) {
  const auto level = std::ranges::find(kLogLevelNames, arguments.value("--log-level"));
  if (level == kLogLevelNames.end()) return;
  set_log_level(static_cast<LogLevel>(level - kLogLevelNames.begin()));
}

ServerOptions options_from(const Arguments& arguments) {
  const auto setting = [&](std::string_view name, int64_t absent) {
    return std::min(arguments.number(name).value_or(absent), kLargestSetting);
  };
  const int64_t physical_mebibytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20;
  return {.memory_budget = static_cast<size_t>(setting("--memory-budget", physical_mebibytes / 4))
                           << 20,
          .idle_exit = std::chrono::seconds(setting("--idle-exit", kDefaultIdleSeconds)),
          .synchronous = arguments.has("--synchronous")};
}

MethodTable served_methods() { return server_methods(command_methods(run_pure_command_line)); }

Descriptor claim(const std::string& path) {
  const Descriptor lock = lock_socket_path(path);
  if (connect_to(path)) throw Error("a daemon already listens on " + path);
  return listen_at(path);
}

ExitStatus serve(const Arguments& arguments, Environment& environment) {
  apply_log_level(arguments);
  Server server(options_from(arguments), served_methods(), environment.services());
  const PluginHosting plugins(server, arguments);
  const std::string path =
      arguments.has("--socket") ? arguments.value("--socket") : default_socket_path();
  const Descriptor listener = arguments.has("--inherited") ? take_standard_input() : claim(path);
  return static_cast<ExitStatus>(server.serve_socket(listener, path));
}

ExitStatus lsp(const Arguments& arguments, Environment& environment) {
  apply_log_level(arguments);
  Server server(options_from(arguments), served_methods(), environment.services());
  const PluginHosting plugins(server, arguments);
  return static_cast<ExitStatus>(server.serve_standard_streams());
}

}  // namespace

Command serve_command() {
  return {
      .name = "serve",
      .summary = "Run the daemon on a Unix socket",
      .parameters = with_server_parameters(
          {{.name = "--socket", .value_name = "PATH", .help = "Instead of your default socket"},
           {.name = "--idle-exit",
            .value_name = "SECONDS",
            .help = "Exit after this long with no client and nothing unsaved; 0 is never "
                    "(default: 3 hours)",
            .variable = "HLOD_IDLE_EXIT"},
           {.name = "--inherited", .help = "Standard input is the socket, already listening"}}),
      .examples = {"hlod serve --log-level info", "hlod serve --socket ~/hlod.sock --idle-exit 0"},
      .run = serve};
}

Command lsp_command() {
  return {.name = "lsp",
          .summary = "Run the language server on standard input and output",
          .parameters = with_server_parameters(
              {{.name = "--stdio", .help = "Changes nothing; some editors pass it"}}),
          .examples = {"hlod lsp", "hlod lsp --log-level debug 2> lsp.log"},
          .run = lsp};
}

}  // namespace hlod
