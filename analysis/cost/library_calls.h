// The custom calls whose work follows from their shapes: cuBLAS, cuDNN, oneDNN and LAPACK.
#pragma once

#include <optional>

#include "analysis/cost/cost.h"
#include "ir/core/module.h"

namespace hlod {

// None for any other, such as a user's kernel or an iterative solver. Zero for an annotation.
std::optional<Cost> library_call_cost(const Module& module, const Instruction& call);

}  // namespace hlod
