// What each instruction of a late module has to do with buffers that hold more than one value.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/flow/analyses.h"
#include "support/id.h"

namespace hlod {

// A snapshot, which errs towards more roles. Edits keep it true through `add`.
class BufferRoles {
 public:
  enum Role : uint8_t {
    // Of an instruction that holds such an array, whether it defines it or passes it on.
    kOverwritten = 1,  // Another value takes its buffer later.
    kPlaced = 2,       // It takes a buffer that held another value.
    kOutput = 4,       // The entry returns it.
    // These three only where no schedule gives the order.
    kAccess = 8,        // It reads an array that is overwritten, or writes one that is placed.
    kAfterAccess = 16,  // It is an access, or depends on one.
    kBeforeWrite = 32,  // It writes an array that is placed, or such a write depends on it.
  };
  static constexpr uint8_t kShared = kOverwritten | kPlaced;
  static constexpr uint8_t kOrdering = kAccess | kAfterAccess | kBeforeWrite;

  // For current analyses. Visits the shared buffers, and if there are any, an unscheduled module.
  explicit BufferRoles(const Analyses& analyses);

  uint8_t of(InstructionId id) const { return roles_.get(id); }
  bool has(InstructionId id, uint8_t any_of) const { return (of(id) & any_of) != 0; }
  void add(InstructionId id, uint8_t roles) { roles_[id] |= roles; }

 private:
  void mark_buffer(const Analyses& analyses, const std::vector<Position>& values);
  void mark_order(const Module& module, ComputationId computation);

  SideTable<InstructionId, uint8_t> roles_;
  SideTable<ComputationId, uint8_t> writes_;  // Whether it or a callee places a value.
};

}  // namespace hlod
