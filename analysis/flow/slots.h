// Dense numbers for positions.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "analysis/flow/position.h"
#include "support/paged_table.h"

namespace hlod {

using Slot = Id<struct SlotTag>;

// Belongs to no position. What is forwarded from it is the empty set.
inline constexpr Slot kNothing{0};

// Gives each instruction a run of slots, one for each node of its shape.
class Slots {
 public:
  // Follows an instruction that was added, changed or removed. Says whether the tuple structure
  // of its shape is not what it was, in which case its slots may have moved.
  bool update(const Module& module, InstructionId id);

  // kNothing where there is no such position.
  Slot at(Position position) const {
    const Run& run = runs_.get(position.instruction);
    return position.node < run.size ? Slot{run.first + position.node} : kNothing;
  }
  Position position(Slot slot) const {
    const InstructionId owner = owners_.get(slot);
    return {owner, slot.index - runs_.get(owner).first};
  }

 private:
  struct Run {
    uint32_t first = 0, size = 0;
  };
  bool remember_structure(InstructionId id, const Shape* shape);
  Run allocate(InstructionId id, uint32_t size);

  PagedTable<InstructionId, Run> runs_;
  PagedTable<Slot, InstructionId> owners_;
  absl::flat_hash_map<InstructionId, Shape> tuple_shapes_;
  absl::flat_hash_map<uint32_t, std::vector<uint32_t>> free_runs_;  // By capacity.
  uint32_t end_ = kNothing.index + 1;
};

}  // namespace hlod
