// Collectives and device ids.
#pragma once

#include <span>
#include <vector>

#include "ir/eval/operation.h"

namespace hlod::eval {

// The operands on each device of one group, in the group's order.
using GroupOperands = std::span<const std::span<const Value>>;

// The result on each device of the group. The operands of `op` are not read.
std::vector<Value> run_collective(const Operation& op, GroupOperands members);
// On the context's current device, with no other to ask. Throws Error if it needs one.
Value run_collective_alone(const Operation& op);

Value run_device_id(const Operation& op);

}  // namespace hlod::eval
