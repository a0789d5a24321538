#include "daemon/workspace/dump_folder.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iomanip>

namespace hlod {

bool holds_module(const std::string& path) {
  if (!path.ends_with(".txt")) return path.ends_with(".hlo");
  std::ifstream file(path);
  if (!file) return true;  // Better to report it as unreadable than to pass over it.
  std::string first_word;
  file >> std::setw(16) >> first_word;
  return first_word == "HloModule";
}

std::vector<std::string> modules_in_folder(const std::string& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && holds_module(entry.path())) {
      names.push_back(entry.path().lexically_relative(folder));
    }
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace hlod
