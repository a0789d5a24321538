#pragma once

#include <string>
#include <vector>

#include "ir/core/transaction.h"
#include "plugins/host/pipeline.h"

namespace hlod {

// Compares the module with what it was before the pass's open transaction, and says what was and
// was not checked. Throws Error, naming the rule and the input, if a result differs.
std::string validate_pass(const Module& module, const Transaction& transaction, const Step& step,
                          const std::vector<Remark>& remarks);

}  // namespace hlod
