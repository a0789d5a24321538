#pragma once

#include <span>

#include "ir/core/module.h"
#include "ir/core/transaction.h"

namespace hlod::eval {

// A copy of a module as it was earlier in a transaction. No id is reused within a transaction, so
// the original ids say what two snapshots have in common.
class Snapshot {
 public:
  // `later` is the end of the log: what had not yet happened.
  Snapshot(const Module& module, std::span<const Transaction::Entry> later);

  const Module& module() const { return copy_; }
  // None for what did not exist at the time.
  InstructionId copy_of(InstructionId original) const { return instructions_.get(original); }
  ComputationId copy_of(ComputationId original) const { return computations_.get(original); }
  // What `id` of `other` is here, or none.
  InstructionId counterpart(const Snapshot& other, InstructionId id) const {
    return copy_of(other.original_instructions_.get(id));
  }
  ComputationId counterpart(const Snapshot& other, ComputationId id) const {
    return copy_of(other.original_computations_.get(id));
  }

 private:
  struct Undo;

  Instruction translated(Instruction instruction) const;
  Computation translated(Computation computation) const;
  void restore(InstructionId original, ComputationId parent, const Instruction& instruction,
               InstructionId before);
  void restore(ComputationId original, Computation computation, ComputationId before);
  void restore_control(InstructionId original, std::span<const InstructionId> predecessors);

  Module copy_;
  SideTable<InstructionId, InstructionId> instructions_, original_instructions_;
  SideTable<ComputationId, ComputationId> computations_, original_computations_;
};

}  // namespace hlod::eval
