#pragma once

#include <optional>

#include "ir/core/module.h"

namespace hlod {

// The shape that the operands, attributes and callees give an instruction, which need not be in
// the module yet. None where only its declared shape can say, as for `reshape`. Throws Error if
// they contradict each other.
std::optional<Shape> infer_shape(const Module& module, const Instruction& instruction);

}  // namespace hlod
