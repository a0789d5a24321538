#pragma once

#include <absl/container/flat_hash_set.h>

#include <set>

#include "analysis/flow/analyses.h"

namespace hlod {

// Shows from their neighbours alone that in-place marks are safe in any order: nothing can write
// over what a slice views, and nothing else reads what a sort overwrites.
class MarkProof {
 public:
  // For a verified module whose analyses are current, and its marked sorts and slices.
  MarkProof(const Analyses& analyses, const std::set<InstructionId>& marked);

  bool holds() const { return holds_; }
  // Whether it rests on something that has changed. New marks are for the caller to notice.
  bool is_outdated_by(const ChangeSet& changes) const;

 private:
  bool is_only_read(const Analyses& analyses, Position value);
  bool is_only_read_at(InstructionId holder);
  bool owns_its_operands(InstructionId sort);
  bool is_handed_over(InstructionId operand, const Shape& shape);

  const Module& module_;
  absl::flat_hash_set<int64_t> donated_;
  absl::flat_hash_set<Position> values_;  // Those that have passed, and likewise their holders.
  absl::flat_hash_set<InstructionId> holders_, consulted_;
  bool holds_ = false;
};

}  // namespace hlod
