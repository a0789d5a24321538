#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace hlod {

// Runs a command line of this process. Every failure becomes a message and a status.
ExitStatus run_command_line(const std::vector<std::string>& words, Environment& environment);

// The same for the daemon and the Bazel worker, which run only pure commands, and run them
// themselves whether or not `--daemon` is among the words.
ExitStatus run_pure_command_line(const std::vector<std::string>& words, Environment& environment);

}  // namespace hlod
