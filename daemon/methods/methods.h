#pragma once

#include <string_view>
#include <vector>

#include "daemon/server/method.h"

namespace hlod {

const Method& method_named(std::string_view name);  // Throws RpcError.

std::vector<Method> daemon_methods();
std::vector<Method> module_methods();
std::vector<Method> analysis_methods();
std::vector<Method> report_methods();
std::vector<Method> command_methods();
std::vector<Method> lsp_methods();

std::vector<Method> pass_methods();

}  // namespace hlod
