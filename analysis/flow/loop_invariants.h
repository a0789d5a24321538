// What a loop's body computes alike in every iteration.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "ir/core/change_feed.h"
#include "ir/core/module.h"
#include "ir/core/side_effects.h"
#include "support/id.h"

namespace hlod {

// Whether hoisting it alone would save nothing.
bool is_free_to_repeat(Opcode opcode);

// Queries answer as of the last `update`. The module may be broken.
class LoopInvariants {
 public:
  explicit LoopInvariants(const Module& module)
      : module_(module), feed_(module, ChangeFeed::kFromNow), effects_(module) {
    for (const ComputationId id : module.computations()) check_role(id);
    propagate();
  }

  // Costs what has changed and what follows from that. A change to the tuples of a body also costs
  // its get-tuple-elements.
  void update();

  // Whether it is in a loop's body, depends only on constants and on state that the body passes
  // on unchanged, and has no side effect, token or control edge.
  bool is_invariant(InstructionId id) const { return facts_.get(id).is_invariant; }
  // What a get-tuple-element of a body stands for, seen through tuples and through inner loops
  // that leave the element unchanged. Anything else stands for itself.
  InstructionId origin(InstructionId id) const;
  bool is_unchanged(ComputationId body, int64_t element) const;

  // The invariant instructions that are used, and that would be worth hoisting on their own.
  const std::set<InstructionId>& recomputed() const { return recomputed_; }
  uint64_t work() const { return work_; }  // Instructions checked so far.

 private:
  // As of the last check.
  struct Facts {
    ComputationId body;
    InstructionId origin;
    bool is_invariant = false, routes_state = false;
  };
  struct Body {
    absl::flat_hash_set<InstructionId> element_reads;  // May hold some that are gone.
    std::vector<bool> unchanged;
  };

  void check_role(ComputationId id);
  void note_change(InstructionId id);
  void mark_rerouted(ComputationId id);
  void enqueue(InstructionId id);
  void propagate();
  void follow_state(ComputationId id);
  InstructionId find_origin(InstructionId id) const;
  void check(InstructionId id);
  bool computes_invariant(InstructionId id);

  const Module& module_;
  ChangeFeed feed_;
  SideEffects effects_;
  SideTable<InstructionId, Facts> facts_;
  absl::flat_hash_map<ComputationId, Body> bodies_;
  absl::flat_hash_map<InstructionId, absl::flat_hash_set<InstructionId>> reads_by_origin_;
  std::set<InstructionId> recomputed_;
  uint64_t work_ = 0;

  // Of the update in progress. The order of the text puts operands and callees first.
  std::set<std::pair<uint64_t, ComputationId>> rerouted_;
  std::set<std::tuple<uint64_t, uint64_t, InstructionId>> queue_;
};

}  // namespace hlod
