#pragma once

#include "hlod/module.h"

namespace hlod::sdk {

// Appends elements, shaped and sharded like `additions`, to the tuple that a while or a parameter
// gives. Its users see what they saw before.
void widen_result(Instruction state, const std::vector<Instruction>& additions);

// A new tuple, ahead of `anchor`, with the elements of `state` and then the additions.
Instruction appended(Instruction state, const std::vector<Instruction>& additions,
                     Instruction anchor);

}  // namespace hlod::sdk
