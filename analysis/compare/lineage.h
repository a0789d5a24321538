// Follows an instruction back through one of XLA's passes.
#pragma once

#include <vector>

#include "analysis/compare/aspects.h"
#include "ir/core/module.h"

namespace hlod {

struct Ancestor {
  InstructionId id;             // None if the pass created the instruction.
  std::vector<Change> changes;  // As in a diff, and of kind "name".
};

// XLA keeps most names, so these go first. Failing that, the ancestor is the same operation in the
// same place of the graph, or one of the same origin, of which fusion and inlining make clones.
Ancestor ancestor_of(const Module& before, const Module& after, InstructionId id);

}  // namespace hlod
