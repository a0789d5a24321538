// Tells how much of a module's changes the schedulers and the tracer can see.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/flow/analyses.h"

namespace hlod {

// They see no metadata, no value of a constant, and not which elementwise operation it is. The
// watch keeps what they do see of each plain operation, and compares. So an edit that has been
// taken back, as a typing error is, counts for nothing too.
class TraceWatch {
 public:
  struct Difference {
    enum Extent : uint8_t {
      kNothing,
      kPlainOperations,  // Those, constants or bitcasts came, went, moved or changed.
      kAnything,
    };

    Extent extent = kNothing;
    // Of kPlainOperations: the instructions that differ, those of them that are new or of another
    // kind or shape, and the operands that they have gained or lost. Any may be gone.
    std::vector<InstructionId> changed, remade, operands;
  };

  explicit TraceWatch(const Module& module)
      : module_(module), feed_(module, ChangeFeed::kFromNow) {}

  // Since the last call. The first gives kAnything. The analyses must be current.
  Difference take(const Analyses& analyses);

 private:
  enum Role : uint8_t { kAbsent, kOther, kElementwise, kReadsWhole, kConstant, kBitcast, kFused };
  struct Outline {
    Role role = kAbsent;
    ComputationId parent;
    InstructionId previous;
    Instruction::Operands operands;  // Not of kOther.
  };

  Role role_of(const CallGraph& calls, InstructionId id) const;
  Outline outline_of(const CallGraph& calls, InstructionId id) const;
  bool compare(const CallGraph& calls, const ChangeSet& changes, Difference& difference);

  const Module& module_;
  ChangeFeed feed_;
  bool is_new_ = true;
  SideTable<InstructionId, Outline> outlines_;
};

}  // namespace hlod
