// Keeps definitions ahead of their uses, so that passes need not.
#pragma once

#include <vector>

#include "ir/core/module.h"

namespace hlod {

// The live ones, each once, in the order of the text.
std::vector<InstructionId> in_text_order(const Module& module, std::vector<InstructionId> ids);
std::vector<ComputationId> in_text_order(const Module& module, std::vector<ComputationId> ids);

// `id` and all that it depends on, back to `horizon` and including it. In no particular order.
std::vector<InstructionId> dependencies_since(const Module& module, InstructionId id,
                                              InstructionId horizon);

// Moves the first, with what it depends on, ahead of the second, unless it is there already.
// Throws Error if that would close a cycle, or if two instructions are in different computations.
void place_ahead(Module& module, InstructionId id, InstructionId dependent);
void place_ahead(Module& module, ComputationId callee, ComputationId caller);

void require_in(const Module& module, InstructionId id, ComputationId computation);

}  // namespace hlod
