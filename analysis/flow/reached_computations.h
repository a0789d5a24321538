#pragma once

#include <cstdint>

#include "ir/core/module.h"
#include "support/id.h"

namespace hlod {

// Which computations the entry leads to. It describes the module as it was when it was made, and
// costs the computations and their callers.
class ReachedComputations {
 public:
  explicit ReachedComputations(const Module& module);

  bool contains(ComputationId id) const { return ways_.get(id) != kNot; }
  // Whether control flow alone leads there, so that its instructions have buffers.
  bool runs(ComputationId id) const { return ways_.get(id) == kByControlFlow; }

 private:
  enum Way : uint8_t { kNot, kEmbedded, kByControlFlow };
  SideTable<ComputationId, Way> ways_;
};

}  // namespace hlod
