#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "analysis/flow/analyses.h"
#include "analysis/memory/hazard.h"
#include "ir/core/change_feed.h"
#include "support/id.h"

namespace hlod {

// Finds arrays that are used in another order of dimensions than they lie in. It costs what has
// changed since the last call.
class LayoutAgreement {
 public:
  explicit LayoutAgreement(const Module& module) : module_(module), feed_(module) {}

  // At most one for each instruction. For a verified module whose analyses are current.
  std::vector<Hazard> hazards(const Analyses& analyses);

 private:
  const Module& module_;
  ChangeFeed feed_;
  std::map<InstructionId, Position> mismatches_;  // By user.
  SideTable<ComputationId, uint8_t> was_sequential_;
};

}  // namespace hlod
