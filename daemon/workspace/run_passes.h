// Runs a pipeline on a file. `hlod opt`, pass/run and the language server all come through here.
#pragma once

#include <string>

#include "daemon/workspace/hlo_file.h"
#include "plugins/host/pass_settings.h"
#include "plugins/host/pipeline.h"

namespace hlod {

// Why no pass can run on the module; empty if one can.
std::string obstacle_to_passes(Unit& unit);

// Leaves the file and its modules as they were. Throws Error if the file has errors, or if a pass
// fails, leaves invalid HLO or is caught by validation. `format` is that of the result's text.
PassResult run_passes(HloFile& file, const Pipeline& pipeline, const PassSettings& settings,
                      ModuleFormat format = ModuleFormat::kText);

// Lets the passes' next runs skip the edits that they have seen already. Call it straight after
// applying `result.edits`.
void note_applied(const PassResult& result);

}  // namespace hlod
