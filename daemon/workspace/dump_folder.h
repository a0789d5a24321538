#pragma once

#include <string>
#include <vector>

namespace hlod {

// Every `.hlo` does, and each `.txt` that starts as a module does: XLA dumps its reports under that
// ending too.
bool holds_module(const std::string& path);

// The files that do, at any depth under a folder, sorted and relative to it.
std::vector<std::string> modules_in_folder(const std::string& folder);

}  // namespace hlod
