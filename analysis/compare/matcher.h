// Pairs the instructions of two computations by structure.
//
// Instructions whose fingerprint is unique on both sides are the seeds. Each accepted pair proposes
// its neighbours, and the proposal with the most evidence is always taken first, so that a changed
// instruction is paired only once all that is unchanged around it has been. Equal layers are told
// apart because the pairing reaches each along its own edges.
#pragma once

#include <cstdint>
#include <queue>
#include <span>
#include <vector>

#include "analysis/compare/fingerprints.h"

namespace hlod {

class Matcher {
 public:
  Matcher(const Fingerprints& before, const Fingerprints& after);

  // Forgets the last pair of computations. Costs about their size.
  void match(ComputationId before, ComputationId after);

  // None for an instruction that was removed, or added.
  InstructionId after(InstructionId before) const { return before_.partners[before.index]; }
  InstructionId before(InstructionId after) const { return after_.partners[after.index]; }

  uint64_t work() const { return work_; }  // Pairs weighed so far.

 private:
  struct Side {
    explicit Side(const Fingerprints& fingerprints);
    std::vector<Use> unmatched_uses(InstructionId id) const;
    std::vector<Use> unmatched_operands(InstructionId id) const;
    std::vector<Use> unmatched_in(ComputationId id) const;

    const Fingerprints& fingerprints;
    const Module& module;
    std::vector<InstructionId> partners;
  };
  // What candidates must have in common. Zero is equal to nothing.
  using Key = uint64_t (*)(const Instruction&, const Fingerprint&);
  struct Proposal {
    int evidence;
    InstructionId before, after;
    friend auto operator<=>(const Proposal&, const Proposal&) = default;
  };

  int evidence_for(InstructionId before, InstructionId after);
  int likeness(InstructionId before, InstructionId after) const;
  int evidence_of_edges(InstructionId before, InstructionId after) const;

  void propose(InstructionId before, InstructionId after);
  void propose_unique(std::vector<Use> before, std::vector<Use> after, std::span<const Key> keys);
  void propose_operands(InstructionId before, InstructionId after);
  void accept_proposals();
  void pair_in_order(ComputationId before, ComputationId after, Key key);

  Side before_, after_;
  std::priority_queue<Proposal> proposals_;
  uint64_t work_ = 0;
};

}  // namespace hlod
