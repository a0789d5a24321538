#pragma once

#include <absl/functional/function_ref.h>

#include <vector>

#include "ir/eval/validation.h"
#include "ir/eval/validation/snapshot.h"

namespace hlod::eval {

// Bisects the transaction's log for the first rewrite after which the module `is_wrong`, as it is
// at the end. Gives `Mismatch::rewritten`.
std::vector<Mismatch::Name> find_wrong_rewrite(const Module& module, const Transaction& transaction,
                                               absl::FunctionRef<bool(const Snapshot&)> is_wrong);

}  // namespace hlod::eval
