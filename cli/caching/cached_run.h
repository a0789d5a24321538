// Commands that answer from the cache where they can.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/findings.h"
#include "daemon/workspace/diagnostics.h"

namespace hlod {

// Remembers only a run that succeeds: a failure may be the machine's.
ExitStatus run_cached(const Command& command, const Arguments& arguments, Environment& environment);

// `check` takes many files, and so is remembered file by file. `cache` may be null.
std::vector<Finding> cached_findings(Store* cache, const std::string& path, CheckOptions options,
                                     Environment& environment);

}  // namespace hlod
