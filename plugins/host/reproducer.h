#pragma once

#include <string>

#include "ir/core/module.h"
#include "plugins/host/pass_settings.h"
#include "plugins/host/pipeline.h"

namespace hlod {

// Saves the module that a pass failed on, and returns a line with the command that fails the same
// way, or with the reason why there is none. Only the latest few modules are kept.
std::string leave_reproducer(const Module& module, const Step& step, const PassSettings& settings);

}  // namespace hlod
