#include "support/io/paths.h"

#include <cstdlib>
#include <filesystem>
#include <utility>

namespace hlod {

std::string working_directory() { return std::filesystem::current_path(); }

std::string absolute_path(const std::string& path) {
  const auto normal = std::filesystem::absolute(path.empty() ? "." : path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

std::string real_path(const std::string& path) { return std::filesystem::canonical(path); }

std::string folder_of(const std::string& path) { return std::filesystem::path(path).parent_path(); }

std::string program_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::string installation_prefix() { return folder_of(folder_of(program_path())); }

std::string cache_folder() {
  for (const auto& [variable, rest] :
       {std::pair("XDG_CACHE_HOME", "/hlod"), {"HOME", "/.cache/hlod"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && value[0] == '/') return std::string(value) + rest;
  }
  return "";
}

}  // namespace hlod
