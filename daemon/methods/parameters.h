// The command-line parameters of every command that runs passes.
#pragma once

#include <optional>

#include "plugins/host/isolation/limits.h"
#include "plugins/host/pass.h"
#include "support/arguments.h"

namespace hlod {

Parameter plugin_parameter();        // --plugin
Parameter time_limit_parameter();    // --pass-time-limit
Parameter memory_limit_parameter();  // --pass-memory-limit
Parameter stage_parameter();         // --stage

PassLimits limits_from(const Arguments& arguments);
std::optional<Stage> stage_from(const Arguments& arguments);

}  // namespace hlod
