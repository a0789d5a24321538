#pragma once

#include <functional>

#include "analysis/flow/analyses.h"
#include "ir/core/transaction.h"
#include "plugins/host/pass.h"

namespace hlod {

class Library;

// Gives the module's analyses, brought up to date. Only called if a pass asks for them.
using AnalysesSource = std::function<const Analyses&()>;

struct RunHooks {
  std::function<void()> after_rewrite;  // At each remark that a rule fired.
  // Called every few thousand calls and steps of evaluation. It stops the run by throwing.
  std::function<void()> poll;
};

// Runs a pass in this process, within the caller's transaction. Throws Error if it fails, with a
// message that reads on from the name of the pass.
PassOutcome call_pass(const Library& library, const PassCall& call, Module& module,
                      const Transaction& transaction, AnalysesSource analyses, RunHooks hooks);

}  // namespace hlod
