#include "daemon/bazel/flag_file.h"

#include <sstream>

namespace hlod {

std::vector<std::string> with_flag_file(std::vector<std::string> words, Environment& environment) {
  for (const std::string_view prefix : {"@", "--flagfile="}) {
    if (words.empty() || !words.back().starts_with(prefix)) continue;
    std::istringstream lines(environment.read(words.back().substr(prefix.size())));
    words.pop_back();
    for (std::string line; std::getline(lines, line);) words.push_back(line);
    break;
  }
  return words;
}

}  // namespace hlod
