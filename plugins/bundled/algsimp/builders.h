// What rules build, beyond the SDK's builder. Each adds nothing where nothing is needed.
#pragma once

#include "patterns.h"

namespace hlod::algsimp {

Instruction reshaped(const Site& at, Instruction x, IntSpan dimensions);
Instruction broadcast_to(const Site& at, Instruction x, IntSpan dimensions, IntSpan mapping = {});
Instruction converted(const Site& at, Instruction x, ElementType type);
// The one value in a scalar or in what `is_uniform`.
Instruction scalar_in(const Site& at, Instruction x);
// An array like the root, filled with one value.
Instruction filled(const Site& at, Instruction scalar);
Instruction filled(const Site& at, double value);
// The root's reducer, which `reducer_of` knows, applied to its initial value and a scalar.
Instruction reduce_once(const Site& at, Instruction scalar);
// A copy of `original` with other operands and dimensions, and so without its sharding.
Instruction rebuilt(const Site& at, Instruction original, Span<Instruction> operands,
                    IntSpan dimensions);
// The same, with the dimensions of the root.
Instruction rebuilt(const Site& at, Instruction original, Span<Instruction> operands);

}  // namespace hlod::algsimp
