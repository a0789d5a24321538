// The results of `hlod check`, for programs to read.
#pragma once

#include <string>
#include <vector>

#include "cli/findings.h"
#include "protocol/json.h"

namespace hlod {

struct CheckedFile {
  std::string name;
  std::vector<Finding> findings;
  std::string failure;  // Why it could not be read, if so.

  bool passed() const;
};

Json json_report(const std::vector<CheckedFile>& files);
// SARIF 2.1.0. Relative names start from `directory`.
Json sarif_report(const std::vector<CheckedFile>& files, const std::string& directory);

}  // namespace hlod
