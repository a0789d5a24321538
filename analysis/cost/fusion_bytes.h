#pragma once

#include "ir/core/module.h"

namespace hlod {

// What a fusion reads and writes. Values inside it stay in registers, a slice reads only its part
// of a parameter, and an update in place writes only its part of the result.
double fusion_bytes(const Module& module, const Instruction& fusion);

}  // namespace hlod
