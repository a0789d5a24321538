// The command-line parameters of every command that runs users' passes.
#pragma once

#include "plugins/host/isolation/limits.h"
#include "support/arguments.h"

namespace hlod {

Parameter plugin_parameter();        // --plugin
Parameter time_limit_parameter();    // --pass-time-limit
Parameter memory_limit_parameter();  // --pass-memory-limit

PassLimits limits_from(const Arguments& arguments);

}  // namespace hlod
