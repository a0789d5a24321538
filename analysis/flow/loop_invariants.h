// Instructions that nothing uses, and those that a loop computes alike in every iteration.
#pragma once

#include <cstdint>
#include <set>
#include <tuple>
#include <vector>

#include "ir/core/module.h"

namespace hlod {

// Only the last of a dead chain counts as unused. Otherwise one mistyped operand could condemn
// half of a module, and the next keystroke would have to revive it.
class Waste {
 public:
  explicit Waste(const Module& module) : module_(module), feed_(module) { update(); }

  // Costs what has changed, and what follows from that. The module may be broken.
  void update();

  const std::set<InstructionId>& unused() const { return unused_; }
  // Without those that cost nothing to repeat.
  const std::set<InstructionId>& recomputed() const { return recomputed_; }
  uint64_t work() const { return work_; }  // Instructions judged so far.

 private:
  // What an instruction was when it was last counted.
  struct Facts {
    ComputationId parent, loop_body;
    bool has_effect = false, is_invariant = false, is_parameter = false, reads_state = false;
  };
  struct Summary {
    int32_t effects = 0, loops = 0;
    InstructionId root;
    bool was_effectful = false, was_loop_body = false;
  };

  void recount(InstructionId id);
  void note_state_changes(const ChangeSet& changes);
  void review(ComputationId id);
  void judge(InstructionId id);
  void enqueue(InstructionId id);
  bool reads_state(InstructionId id) const;
  bool has_effect(InstructionId id) const;
  bool is_invariant(InstructionId id) const;
  bool is_unused(InstructionId id) const;

  const Module& module_;
  ChangeFeed feed_;
  SideTable<InstructionId, Facts> facts_;
  SideTable<ComputationId, Summary> summaries_;
  std::set<InstructionId> unused_, recomputed_;
  uint64_t work_ = 0;

  // Of the update in progress. The order of the text puts operands and callees first.
  std::set<std::tuple<uint64_t, uint64_t, InstructionId>> queue_;
  IdSet<ComputationId> recounted_, rewired_;
  bool is_judging_all_ = false;
};

}  // namespace hlod
