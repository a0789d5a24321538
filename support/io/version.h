#pragma once

#include <string>
#include <string_view>

namespace hlod {

std::string_view version();
// The linker's hash of the running program, in hexadecimal. It differs whenever the code does.
const std::string& build_id();

}  // namespace hlod
