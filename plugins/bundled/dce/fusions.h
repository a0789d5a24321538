#pragma once

#include "hlod/instruction.h"

namespace hlod::sdk {

// Drops the outputs that nobody reads and the operands that the fused computation ignores.
void prune_fusion(Instruction fusion);

}  // namespace hlod::sdk
