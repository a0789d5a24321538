#pragma once

#include <cstdint>
#include <set>

#include "ir/core/change_feed.h"
#include "ir/core/module.h"
#include "ir/core/side_effects.h"
#include "support/id.h"

namespace hlod {

// The instructions that nothing uses. Only the last of a dead chain counts: otherwise one mistyped
// operand could mark half of a module, and the next keystroke would have to clear it again.
class UnusedInstructions {
 public:
  explicit UnusedInstructions(const Module& module)
      : module_(module), feed_(module), effects_(module) {
    update();
  }

  // Costs what has changed, and what follows from that. The module may be broken.
  void update();

  const std::set<InstructionId>& all() const { return unused_; }
  uint64_t work() const { return work_; }  // Instructions checked so far.

 private:
  void check(InstructionId id);

  const Module& module_;
  ChangeFeed feed_;
  SideEffects effects_;
  SideTable<ComputationId, InstructionId> roots_;
  std::set<InstructionId> unused_;
  uint64_t work_ = 0;
};

}  // namespace hlod
