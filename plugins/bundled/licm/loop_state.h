#pragma once

#include "hlod/module.h"

namespace hlod::sdk {

// False if the sharding of `state` leaves that of an addition open.
bool can_widen(Instruction state, const std::vector<Instruction>& additions);

// Appends elements, shaped and sharded like `additions`, to the tuple that a while or a parameter
// gives. Its users see what they saw before.
void widen_result(Instruction state, const std::vector<Instruction>& additions);

// A new tuple, ahead of `anchor`, with the elements of `state` and then the additions.
Instruction appended(Instruction state, const std::vector<Instruction>& additions,
                     Instruction anchor);

}  // namespace hlod::sdk
