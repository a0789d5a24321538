// When two instructions do the same thing to their operands.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>

#include "ir/core/module.h"

namespace hlod {

// Alike in all but name, operands, control edges and metadata. Callees compare by content.
// Elided constants are like nothing else, since nobody knows their values.
bool same_operation(const Module& module, InstructionId a, InstructionId b);

// Equal for instructions that are the `same_operation`. A callee is hashed by its content, once
// until it changes.
class OperationHashes {
 public:
  explicit OperationHashes(const Module& module) : module_(module) {}

  uint64_t of(InstructionId id);

 private:
  void forget_changed();
  void hash_with_callees(ComputationId id);
  uint64_t hash_body(ComputationId id) const;

  const Module& module_;
  std::optional<ChangeFeed> feed_;  // From the first callee on.
  absl::flat_hash_map<ComputationId, uint64_t> bodies_;
};

}  // namespace hlod
