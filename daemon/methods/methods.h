#pragma once

#include <vector>

#include "daemon/server/method.h"

namespace hlod {

// hlod's own methods, as opposed to LSP's: all the groups below.
std::vector<Method> hlod_methods();

std::vector<Method> daemon_methods();
std::vector<Method> module_methods();
std::vector<Method> analysis_methods();
std::vector<Method> report_methods();
std::vector<Method> pass_methods();

}  // namespace hlod
