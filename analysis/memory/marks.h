#pragma once

#include <optional>
#include <set>
#include <vector>

#include "analysis/flow/analyses.h"
#include "analysis/memory/copy_keeper.h"
#include "analysis/memory/mark_proof.h"
#include "ir/core/diagnostic.h"

namespace hlod {

// Checks that sorts and slices are only marked in place where that loses no value.
//
// Where the marks' neighbours prove them safe, it costs what an edit touches. Otherwise safety
// depends on the order, and it costs what it takes to keep the copies current.
class MarkChecker {
 public:
  explicit MarkChecker(const Module& module) : module_(module), feed_(module), keeper_(module) {}

  // Whether the module has marks, and no placeholder to leave their safety open.
  bool can_check();
  // For a verified module whose analyses are current.
  const std::vector<Fault>& faults(const Analyses& analyses);

  CopyKeeper::Work work() const { return keeper_.work(); }

 private:
  const Module& module_;
  ChangeFeed feed_;
  std::set<InstructionId> marked_, broken_;
  std::optional<MarkProof> proof_;
  CopyKeeper keeper_;
  std::optional<std::vector<Fault>> faults_;
};

}  // namespace hlod
