// `--daemon`: a command line goes to the daemon as `command/run`, and its output comes back.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"

namespace hlod {

// None if this process has to do the work after all.
std::optional<ExitStatus> run_in_daemon(const std::vector<std::string>& words,
                                        const Arguments& arguments, Environment& environment);

}  // namespace hlod
