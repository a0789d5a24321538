#pragma once

#include <span>

#include "analysis/memory/planner.h"
#include "ir/eval/evaluator.h"

namespace hlod {

// The buffers that XLA gives a module to which it adds no copy: the values around an in-place
// update, a loop or a branch share one, whether that is safe or not. Parameters that are not
// donated are read-only.
ExecutablePlan plan_as_written(const Analyses& analyses);

// Evaluates the entry inside the plan's buffers, and fills with garbage what the plan says is
// dead or about to be written. If the plan is wrong, so is the result.
Literal run_planned(const Module& module, const ExecutablePlan& plan,
                    std::span<const Literal> arguments, EvaluationContext& context);

}  // namespace hlod
