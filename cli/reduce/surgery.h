// The edits that the delta passes are made of. Any may leave the module invalid.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "ir/core/module.h"

namespace hlod::reduce {

// Adds it ahead of `before`, under a new name.
InstructionId insert(Module& module, InstructionId before, Instruction instruction);
// In its users, and as the root.
void replace_uses(Module& module, InstructionId old, InstructionId replacement);
// Zeros, ahead of `before`. None for a shape that has no such value.
InstructionId zeros(Module& module, InstructionId before, const Shape& shape);
// Copies a computation ahead of `before`, and returns the copy of its root.
InstructionId inline_body(Module& module, ComputationId callee,
                          std::span<const InstructionId> arguments, InstructionId before);

void erase_operand(Module& module, InstructionId id, size_t index);
// Takes an element out of the shape of a tuple whose users are all get-tuple-elements of others.
void erase_element(Module& module, InstructionId id, int64_t index);
bool is_element_read(const Module& module, InstructionId id, int64_t index);

// Removes an instruction that has no users, with its control edges.
void erase(Module& module, InstructionId id);
// Numbers a computation's parameters from zero again.
void renumber_parameters(Module& module, ComputationId id);

}  // namespace hlod::reduce
