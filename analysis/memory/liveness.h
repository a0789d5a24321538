#pragma once

#include <absl/container/flat_hash_map.h>

#include "analysis/memory/trace.h"

namespace hlod {

// When values are alive, in the order in which the module runs. It describes the module as it was
// when it was made. A computation with several callers counts as live if it is for any of them.
class Liveness {
 public:
  explicit Liveness(const Analyses& analyses);

  // Whether the array that `value` defines exists, and is still needed, once `at` has run.
  bool is_live_after(Position value, InstructionId at) const;
  // Whether the two hold different bytes at the same time.
  bool interfere(Position a, Position b) const;

 private:
  std::span<const ValueId> values_at(Position position) const;

  Trace trace_;
  absl::flat_hash_map<Position, std::vector<ValueId>> values_;
  absl::flat_hash_map<InstructionId, std::vector<Time>> finished_;
};

}  // namespace hlod
