#pragma once

#include <string>
#include <vector>

#include "ir/core/transaction.h"
#include "plugins/host/pass_settings.h"
#include "plugins/host/pipeline.h"

namespace hlod {

// Compares the module with what it was before the pass's open transaction, and says what was and
// was not checked. Throws Error if a result differs, naming the rule and the input, and if
// something could not be checked unless the settings allow that. A late module also runs in its
// buffers.
std::string validate_pass(const Module& module, const Transaction& transaction, const Step& step,
                          const std::vector<Remark>& remarks, const PassSettings& settings,
                          bool is_late);

}  // namespace hlod
