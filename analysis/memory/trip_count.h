#pragma once

#include <cstdint>
#include <optional>

#include "ir/core/module.h"

namespace hlod {

// What XLA noted on the loop, or else what a plain counter from a constant to a constant gives.
std::optional<int64_t> trip_count(const Module& module, InstructionId loop);

}  // namespace hlod
