// The cost of one instruction, by XLA's rules. The module may be invalid.
#pragma once

#include <absl/functional/function_ref.h>

#include <optional>

#include "analysis/cost/cost.h"
#include "ir/core/module.h"

namespace hlod {

// Whether the callees' instructions count as themselves: those of control flow, and a fusion's.
bool runs_callees(Opcode opcode);

// Without those callees. `applied` gives the cost of one call of any other, such as a reducer.
// None for a custom call or an opcode that we do not know.
std::optional<Cost> own_cost(const Module& module, InstructionId id,
                             absl::FunctionRef<Cost(ComputationId)> applied);

// With a fusion's instructions, in bounded time. None also for control flow, and past that bound.
std::optional<Cost> local_cost(const Module& module, InstructionId id);

}  // namespace hlod
