#pragma once

#include <absl/container/flat_hash_set.h>

#include <vector>

#include "ir/core/module.h"

namespace hlod {

// The instructions of one kind, for an analysis that minds only a few.
class InstructionIndex {
 public:
  using Predicate = bool (*)(const Instruction&);

  InstructionIndex(const Module& module, Predicate belongs) : module_(module), belongs_(belongs) {}

  // Returns whether one of them came, went, changed or may have moved.
  bool update(const ChangeSet& changes);

  bool empty() const { return members_.empty(); }
  // In the order of the text.
  const std::vector<InstructionId>& in_order();

 private:
  const Module& module_;
  const Predicate belongs_;
  absl::flat_hash_set<InstructionId> members_;
  std::vector<InstructionId> in_order_;  // Empty until it is asked for.
};

}  // namespace hlod
