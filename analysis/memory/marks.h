#pragma once

#include <set>
#include <vector>

#include "analysis/flow/analyses.h"
#include "ir/core/diagnostic.h"

namespace hlod {

// Checks that sorts and slices are only marked in place where that loses no value.
//
// It costs what an edit touches while the module has no marks. With any, it traces the whole
// module again after each change, since safety depends on the order of everything.
class MarkChecker {
 public:
  explicit MarkChecker(const Module& module) : module_(module), feed_(module) {}

  // Whether the module has marks, and no placeholder to leave their safety open.
  bool can_check();
  // For a verified module whose analyses are current.
  const std::vector<Fault>& faults(const Analyses& analyses);

 private:
  const Module& module_;
  ChangeFeed feed_;
  std::set<InstructionId> marked_, broken_;
  std::optional<std::vector<Fault>> faults_;
};

}  // namespace hlod
