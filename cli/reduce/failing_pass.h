// `hlod opt --reduce`.
#pragma once

#include <string>

#include "cli/environment.h"
#include "daemon/workspace/run_passes.h"

namespace hlod::reduce {

// Writes to `output` the smallest module on which the pipeline fails as it did on `file`: in the
// same pass, and at the same check.
void reduce_failure(const PassFailure& failure, HloFile& file, const Pipeline& pipeline,
                    PassSettings settings, const std::string& output, Environment& environment);

}  // namespace hlod::reduce
