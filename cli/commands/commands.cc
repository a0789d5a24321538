#include "cli/commands/commands.h"

namespace hlod {
namespace {

// In the order of `hlod --help`.
std::vector<Command> make_commands() {
  std::vector<Command> commands = {check_command(), print_command(), analyze_command(),
                                   run_command()};
  for (const Command& command : report_commands()) commands.push_back(command);
  commands.insert(commands.end(),
                  {graph_command(), opt_command(), plugin_new_command(), plugin_build_command(),
                   plugin_dev_command(), serve_command(), lsp_command(), call_command(),
                   cache_stats_command(), cache_clear_command()});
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
