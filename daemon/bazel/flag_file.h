#pragma once

#include <string>
#include <vector>

#include "daemon/cli/environment.h"

namespace hlod {

// If the last word is `@FILE` or `--flagfile=FILE`, the lines of that file take its place.
std::vector<std::string> with_flag_file(std::vector<std::string> words, Environment& environment);

}  // namespace hlod
