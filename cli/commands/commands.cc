#include "cli/commands/commands.h"

namespace hlod {

std::vector<Command> listed_commands() {
  std::vector<Command> commands = {check_command(), print_command(), analyze_command(),
                                   run_command()};
  for (const Command& command : report_commands()) commands.push_back(command);
  commands.insert(commands.end(), {view_command(), diff_command(), blame_command(), graph_command(),
                                   opt_command(), reduce_command(), plugin_new_command(),
                                   plugin_build_command(), plugin_dev_command(),
                                   cache_stats_command(), cache_clear_command(), call_command()});
  return commands;
}

}  // namespace hlod
