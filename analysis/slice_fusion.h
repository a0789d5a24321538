// Horizontal fusions: several elementwise computations, flattened and concatenated into one, whose
// results are sliced apart again.
#pragma once

#include <vector>

#include "analysis/elementwise.h"

namespace hlod {

// Whether the root is a tuple of unstrided slices of rank one.
bool returns_slices(const Module& module, ComputationId body);

// The elements of that tuple which the parameter reaches, sorted. None if anything on the way
// moves an element, other than a concatenation that the slices undo.
std::vector<int64_t> slices_fed_in_order(const Module& module, Elementwise& elementwise,
                                         InstructionId parameter);

}  // namespace hlod
