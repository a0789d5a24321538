#pragma once

#include <string_view>
#include <vector>

#include "daemon/server/method.h"

namespace hlod {

const Method* find_method(std::string_view name);

}  // namespace hlod
