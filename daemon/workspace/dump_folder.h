#pragma once

#include <string>
#include <vector>

namespace hlod {

// The files of HLO text at any depth under a folder, sorted and relative to it: every `.hlo`, and
// each `.txt` that starts as a module does, since XLA dumps its reports under that ending too.
std::vector<std::string> modules_in_folder(const std::string& folder);

}  // namespace hlod
