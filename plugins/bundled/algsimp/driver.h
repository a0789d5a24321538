#pragma once

#include <hlod/hlod.h>

namespace hlod::algsimp {

// Applies the enabled rules to what has changed since the last run, until none applies.
void simplify(sdk::Module module);

}  // namespace hlod::algsimp
