#pragma once

#include "ir/core/module.h"

namespace hlod::eval {

// Scales down the arrays of two computations that have the same signature, with all offsets, sizes
// and windows that refer to them, until they are quick to run. Dimensions that no rule covers keep
// their size. Returns whether anything changed.
bool shrink(Module& module, ComputationId a, ComputationId b);

}  // namespace hlod::eval
