#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/environment.h"

namespace hlod {

// The FILE of a last word `@FILE` or `--flagfile=FILE`.
std::optional<std::string> flag_file_in(const std::vector<std::string>& words);
// With the lines of that file in the place of that word.
std::vector<std::string> with_flag_file(std::vector<std::string> words, Environment& environment);

}  // namespace hlod
