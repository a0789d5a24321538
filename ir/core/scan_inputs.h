#pragma once

#include <cstdint>

#include "ir/core/module.h"

namespace hlod {

// How many of a scan's operands are inputs, of which its step takes a slice at a time. The rest are
// carries, which it takes whole. Older HLO has no `num_carries`; the step's parameters then tell.
int64_t scan_input_count(const Module& module, const Instruction& scan);

}  // namespace hlod
