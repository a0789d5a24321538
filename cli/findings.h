// Diagnostics as people read them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "daemon/workspace/hlo_file.h"

namespace hlod {

// A span, described so that neither the file nor its name is needed any more.
struct Place {
  LineColumn begin, end;
  size_t utf16_begin = 0, utf16_end = 0;  // The same columns, as SARIF counts them.
  std::string excerpt;                    // The line, clipped if long, and a caret under it.
};

using Finding = BasicDiagnostic<Place>;

std::vector<Finding> describe(const HloFile& file, const std::vector<Diagnostic>& diagnostics);

std::string_view severity_name(Severity severity);  // "error", "warning" or "note".
// `name:line:column: error: message` and the excerpt, then the same for each related place.
std::string render(std::string_view file_name, const std::vector<Finding>& findings);

}  // namespace hlod
