// Which step runs before which. The edits here lose no order that other buffers may rely on.
#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

#include "hlod/instruction.h"

namespace hlod::sdk {

// Adds a control edge, unless a short search shows that `later` waits for `earlier` already.
void ensure_order(Instruction earlier, Instruction later);
// The copy's users take `source`, and wait for all that the copy waited for.
void remove_copy(Instruction copy, Instruction source);
// The replacement gets the uses and the control edges of the step, which goes.
void take_place_of(Instruction step, Instruction replacement);
// Removes a step if it is unused, and likewise its operands. `replacement` waits for what remains
// of them.
void retire(Instruction step, Instruction replacement);

// Tries out edges without touching the module. Between questions the module may gain the edges that
// were accepted, and steps that sit on them.
class Precedence {
 public:
  // Accepts the edge, unless it would close a cycle.
  bool propose(Instruction earlier, Instruction later);
  size_t proposal_count() const { return proposed_.size(); }
  void withdraw(size_t keep = 0);  // All proposals but the first `keep`.
  size_t work() const { return work_; }

 private:
  size_t rank(Instruction step);

  // No edge leads to a lower rank, which bounds the search for a cycle.
  std::unordered_map<Instruction, size_t> ranks_;
  std::unordered_map<Instruction, std::vector<Instruction>> waits_for_;
  std::vector<Instruction> proposed_;  // The later end of each.
  size_t work_ = 0;
};

}  // namespace hlod::sdk
