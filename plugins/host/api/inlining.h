#pragma once

#include "ir/core/instruction.h"

namespace hlod {

// Gives an instruction of a callee what the call said of all that it ran: its op_name and its
// origin as prefixes, its source where there is none, and the frontend attributes that group
// fusions.
void inherit_from_call(Instruction& inlined, const Instruction& call);
// Only the op_name and the source, for what stays in a body or a branch of the callee.
void inherit_metadata(Instruction& inlined, const Instruction& call);

}  // namespace hlod
