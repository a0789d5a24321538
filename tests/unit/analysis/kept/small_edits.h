#pragma once

#include "ir/core/module.h"
#include "tests/support/flow_module.h"

namespace hlod::test {

// Changes an opcode, an operand or a constant, or inserts, bypasses, moves or marks an instruction.
// It mostly leaves the module valid, and sometimes does nothing.
void make_small_edit(Module& module, Chance& chance);

}  // namespace hlod::test
