// Runs a module on several simulated devices.
#pragma once

#include <span>
#include <vector>

#include "ir/core/literal.h"
#include "ir/core/module.h"
#include "ir/eval/context.h"

namespace hlod::eval {

// The result on each of the context's devices, from the arguments of each. The devices advance
// together, instruction by instruction, so all of a group must reach a collective at the same
// time. Throws Error if they do not.
std::vector<Literal> evaluate_in_lockstep(const Module& module, ComputationId computation,
                                          std::span<const std::vector<Literal>> arguments,
                                          EvaluationContext& context);

}  // namespace hlod::eval
