#pragma once

#include "support/id.h"

namespace hlod {

using InstructionId = Id<struct InstructionTag>;
using ComputationId = Id<struct ComputationTag>;

}  // namespace hlod
