// How commands open a file for reports.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/environment.h"
#include "daemon/reports/subject.h"
#include "daemon/workspace/hlo_file.h"

namespace hlod {

// Loads the file and shows its diagnostics. Null if an error is about dataflow or one of `impacts`.
std::shared_ptr<HloFile> load_for_reports(const std::string& path,
                                          const std::vector<Impact>& impacts,
                                          Environment& environment);

// They are read through the environment, so the cache and `-o` know them as inputs.
Subject::Files files_around(const std::string& path, Environment& environment);

}  // namespace hlod
