#pragma once

#include <vector>

#include "cli/command.h"

namespace hlod {

// All the commands below, in the order of `hlod --help`.
std::vector<Command> listed_commands();

Command check_command();
Command print_command();
Command analyze_command();
Command call_command();
Command run_command();
std::vector<Command> report_commands();
Command view_command();
Command diff_command();
Command blame_command();
Command reduce_command();
Command graph_command();
Command opt_command();
Command plugin_new_command();
Command plugin_build_command();
Command plugin_dev_command();
Command cache_stats_command();
Command cache_clear_command();

}  // namespace hlod
