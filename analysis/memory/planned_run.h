#pragma once

#include <span>

#include "analysis/memory/planner.h"
#include "ir/eval/evaluator.h"

namespace hlod {

// Evaluates the entry inside the plan's buffers, and fills with garbage what the plan says is
// dead or about to be written. If the plan is wrong, so is the result.
Literal run_planned(const Module& module, const ExecutablePlan& plan,
                    std::span<const Literal> arguments, EvaluationContext& context);

}  // namespace hlod
