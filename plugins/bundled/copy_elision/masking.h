// Making a dynamic-update-slice or a scatter leave the array alone where a mask says so.
#pragma once

#include <cstdint>

#include "hlod/instruction.h"

namespace hlod::sdk {

struct Mask {
  Instruction value;  // A step, of predicates.
  Ints dimensions;    // Those of the array along which it lies.
  bool when = true;   // The update counts where the mask has this value.
};

int64_t bytes_written(Instruction update);
// Whether all that is read of `array` is the window that `update` writes, each element for itself.
bool is_only_updated(Instruction array, Instruction update);
// `update` is a dynamic-update-slice or a scatter, or a loop fusion with such a root.
bool can_mask(Instruction update, IntSpan mask_dimensions);
// For a loop fusion of which `can_mask` holds.
void apply_mask(Instruction fusion, const Mask& mask);

}  // namespace hlod::sdk
