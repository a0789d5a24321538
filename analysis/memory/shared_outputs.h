#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "analysis/flow/analyses.h"
#include "ir/core/change_feed.h"
#include "ir/core/diagnostic.h"

namespace hlod {

// Warns where two outputs of one instruction are written in place over one operand. No copy around
// the instruction mends that, and in a scheduled module nothing is left that would.
class SharedOutputChecker {
 public:
  explicit SharedOutputChecker(const Module& module) : module_(module), feed_(module) {}

  // Costs what has changed. It asks for the analyses only if an instruction with several outputs
  // is among that. The module may be broken.
  std::vector<Fault> faults(absl::FunctionRef<const Analyses&()> analyses);

 private:
  const Module& module_;
  ChangeFeed feed_;
  std::map<InstructionId, std::pair<uint32_t, uint32_t>> shared_;  // Two nodes of its result.
};

}  // namespace hlod
