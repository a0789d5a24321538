// What an instruction may write over: a stricter account than XLA's, which the facts mirror.
#pragma once

#include "analysis/flow/in_place.h"
#include "ir/core/module.h"

namespace hlod {

// Whether a fusion, while it updates an operand in place, also reads parts of it that it may
// already have written.
bool reads_what_it_overwrites(const Module& module, InstructionId id, const InPlacePair& pair);

}  // namespace hlod
