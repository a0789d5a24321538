#include "cli/flag_file.h"

#include <sstream>

namespace hlod {

std::optional<std::string> flag_file_in(const std::vector<std::string>& words) {
  for (const std::string_view prefix : {"@", "--flagfile="}) {
    if (!words.empty() && words.back().starts_with(prefix))
      return words.back().substr(prefix.size());
  }
  return std::nullopt;
}

std::vector<std::string> with_flag_file(std::vector<std::string> words, Environment& environment) {
  const std::optional<std::string> path = flag_file_in(words);
  if (!path) return words;
  words.pop_back();
  std::istringstream lines(environment.read(*path));
  for (std::string line; std::getline(lines, line);) words.push_back(line);
  return words;
}

}  // namespace hlod
