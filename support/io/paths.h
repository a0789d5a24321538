// Names of files, and where hlod keeps its own.
#pragma once

#include <string>

namespace hlod {

std::string working_directory();
// Without `.`, `..` or a final slash. Symbolic links stay, since they may be changed later.
std::string absolute_path(const std::string& path);
std::string real_path(const std::string& path);  // With symbolic links followed.
std::string folder_of(const std::string& path);

std::string program_path();
// The folder that holds bin/, lib/ and include/, whether hlod is installed or not.
std::string installation_prefix();
// hlod's folder under XDG_CACHE_HOME or the home folder. It may not exist. Empty if neither is set.
std::string cache_folder();
std::string state_folder();  // The same under XDG_STATE_HOME.

}  // namespace hlod
