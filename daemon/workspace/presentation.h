// What passes did, as people read it.
#pragma once

#include <string>
#include <string_view>

#include "daemon/workspace/run_passes.h"

namespace hlod {

// Each pass with its options and rules.
std::string render_passes(const PassTable& table);
// `name:line:column: remark: ...`, one to a line.
std::string render_remarks(const HloFile& file, std::string_view name, const PassResult& result);
// What the passes wrote to standard error, and what validation found.
std::string render_reports(const PassResult& result);
std::string render_times(const PassResult& result);

}  // namespace hlod
