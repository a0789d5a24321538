// When two instructions do the same thing to their operands.
#pragma once

#include <cstdint>

#include "ir/core/module.h"

namespace hlod {

// Alike in all but name, operands, control edges and metadata. Callees compare by content.
// Elided constants are like nothing else, since nobody knows their values.
bool same_operation(const Module& module, InstructionId a, InstructionId b);
uint64_t operation_hash(const Module& module, InstructionId id);

}  // namespace hlod
