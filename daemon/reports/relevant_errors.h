// A report runs on a module whose errors do not affect it.
#pragma once

#include <vector>

#include "daemon/workspace/unit.h"
#include "ir/core/diagnostic.h"

namespace hlod {

// The module's diagnostics, with the file's offsets. If no error is about dataflow or one of
// `impacts`, a single warning stands for all the errors.
std::vector<Diagnostic> diagnostics_for_reports(Unit& unit, const std::vector<Impact>& impacts);

}  // namespace hlod
