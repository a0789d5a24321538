// Validation of a module that cannot run whole: each replaced value is compared alone.
#pragma once

#include "ir/eval/validation.h"
#include "ir/eval/validation/snapshot.h"
#include "ir/eval/validation/trials.h"

namespace hlod::eval {

// Adds to `validation`, and stops at the first mismatch or once `plan.steps` are spent.
void compare_regions(const Snapshot& before, const Snapshot& after, const TrialPlan& plan,
                     Validation& validation);

}  // namespace hlod::eval
