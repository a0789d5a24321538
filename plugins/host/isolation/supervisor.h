// Runs code that may do anything to its process, in a process made for it.
#pragma once

#include <functional>
#include <string>

#include "plugins/host/isolation/limits.h"

namespace hlod {

struct ChildResult {
  bool succeeded = false;
  std::string text;  // What the code returned, or else what went wrong.
  std::string log;   // The end of what it wrote to standard error.
};

// Forks, so the caller must have a single thread. Gives up early if `channel` becomes readable,
// which means that nobody waits for the answer any more.
ChildResult run_supervised(const std::function<std::string()>& code, PassLimits limits,
                           int channel);

}  // namespace hlod
