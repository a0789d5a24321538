#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace hlod {

struct Invocation {
  const Command* command = nullptr;
  Arguments arguments;
  std::string message;  // Without a command: the help or the version that was asked for.
};

// `words` leaves out the program's name. Throws UsageError.
Invocation parse_command_line(const std::vector<Command>& commands,
                              const std::vector<std::string>& words);

}  // namespace hlod
