#pragma once

#include <vector>

#include "cli/command.h"

namespace hlod {

const std::vector<Command>& all_commands();

Command check_command();
Command print_command();
Command analyze_command();
Command serve_command();
Command lsp_command();
Command call_command();
Command run_command();
std::vector<Command> report_commands();
Command graph_command();
Command opt_command();
Command plugin_new_command();
Command plugin_build_command();
Command plugin_dev_command();
Command cache_stats_command();
Command cache_clear_command();

}  // namespace hlod
