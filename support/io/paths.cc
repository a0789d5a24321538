#include "support/io/paths.h"

#include <cstdlib>
#include <filesystem>
#include <utility>

namespace hlod {
namespace {

std::string user_folder(const char* xdg_variable, const char* below_home) {
  for (const auto& [variable, rest] : {std::pair(xdg_variable, ""), {"HOME", below_home}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && value[0] == '/') return std::string(value) + rest + "/hlod";
  }
  return "";
}

}  // namespace

std::string working_directory() { return std::filesystem::current_path(); }

std::string absolute_path(const std::string& path) {
  const auto normal = std::filesystem::absolute(path.empty() ? "." : path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

std::string real_path(const std::string& path) { return std::filesystem::canonical(path); }

std::string folder_of(const std::string& path) { return std::filesystem::path(path).parent_path(); }

std::string program_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::string installation_prefix() { return folder_of(folder_of(program_path())); }

std::string cache_folder() { return user_folder("XDG_CACHE_HOME", "/.cache"); }

std::string state_folder() { return user_folder("XDG_STATE_HOME", "/.local/state"); }

}  // namespace hlod
