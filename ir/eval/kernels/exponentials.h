// exponential, logistic and tanh of f32, in loops that vectorize.
#pragma once

#include <cstdint>

#include "ir/core/opcode.h"

namespace hlod::eval {

bool is_exponential(Opcode opcode);
// Gives the bits that `real_arithmetic` does. `count` is at most kLanes.
void f32_exponential(Opcode opcode, const float* operand, float* out, int64_t count);

}  // namespace hlod::eval
