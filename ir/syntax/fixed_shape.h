// The few opcodes whose shape XLA derives, whatever the text declares. Files rely on it.
#pragma once

#include <optional>

#include "ir/core/module.h"

namespace hlod {

bool may_have_fixed_shape(Opcode opcode);

// None for the older forms without tokens, and where the shapes it follows from are at fault.
// Of the operands it looks at the shapes only.
std::optional<Shape> fixed_shape(const Module& module, const Instruction& instruction);

}  // namespace hlod
