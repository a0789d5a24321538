// Which files of a folder hold modules. XLA dumps its reports and options under the same endings.
#pragma once

#include <string>
#include <vector>

namespace hlod {

// By its name where XLA or the ending says so, however broken the file is. Otherwise by its start.
bool holds_module(const std::string& path);

// The files that do, at any depth under a folder, sorted and relative to it. A module that is there
// as text and as protobuf is listed once, as text.
std::vector<std::string> modules_in_folder(const std::string& folder);

}  // namespace hlod
