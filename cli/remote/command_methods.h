// command/run: the daemon's side of `--daemon`.
#pragma once

#include <vector>

#include "cli/command.h"
#include "daemon/server/method.h"

namespace hlod {

std::vector<Method> command_methods(CommandLineRunner run);

}  // namespace hlod
