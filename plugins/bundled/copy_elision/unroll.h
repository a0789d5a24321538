// Unrolling a loop whose state is a flat tuple of arrays, so that a safe module stays safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "hlod/instruction.h"

namespace hlod::sdk {

// Whether all that it runs may be duplicated, and has no more steps than that.
bool is_clonable(Instruction step, size_t most_steps);

// Where the loop may end in mid-body, the rest of the body becomes a branch. The other branch
// copies each element to its place, unless it `stays` there. Returns those other branches.
std::vector<Computation> unroll(Instruction loop, int64_t factor, const std::vector<bool>& stays);

}  // namespace hlod::sdk
