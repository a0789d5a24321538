// The invariants of Module that a pass could break. Each function throws Error.
#pragma once

#include <string>

#include "ir/core/module.h"

namespace hlod {

// `'name'`, for messages.
std::string quoted_name(const Module& module, InstructionId id);

// That it has its opcode's operands, callees and required attributes.
void check_form(const Instruction& instruction);

// That what changed has the right form and comes after all that it depends on.
void check_invariants(const Module& module, const ChangeSet& changes);

}  // namespace hlod
