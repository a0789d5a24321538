#include "daemon/commands/commands.h"

namespace hlod {
namespace {

// In the order of `hlod --help`.
std::vector<Command> make_commands() {
  std::vector<Command> commands;
  commands.push_back(check_command());
  commands.push_back(print_command());
  commands.push_back(analyze_command());
  commands.push_back(run_command());
  commands.push_back(memory_command());
  commands.push_back(copies_command());
  commands.push_back(graph_command());
  commands.push_back(opt_command());
  commands.push_back(plugin_new_command());
  commands.push_back(plugin_build_command());
  commands.push_back(plugin_dev_command());
  commands.push_back(serve_command());
  commands.push_back(lsp_command());
  commands.push_back(call_command());
  commands.push_back(cache_stats_command());
  commands.push_back(cache_clear_command());
  return commands;
}

// What every pure command takes besides its own parameters.
void add_common_parameters(Command& command) {
  command.parameters.push_back(
      {.name = "--daemon", .help = "Have the daemon do the work, and start it if need be"});
  command.parameters.push_back({.name = "--no-cache", .help = "Neither use nor fill the cache"});
}

}  // namespace

const std::vector<Command>& all_commands() {
  static const std::vector<Command> kCommands = [] {
    std::vector<Command> commands = make_commands();
    for (Command& command : commands) {
      if (command.is_pure) add_common_parameters(command);
    }
    return commands;
  }();
  return kCommands;
}

}  // namespace hlod
