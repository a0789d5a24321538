// Indices that follow a loop's counter.
#pragma once

#include <cstdint>
#include <optional>

#include "state.h"

namespace hlod::sdk {

// `first + step * iteration`
struct Progression {
  int64_t first = 0, step = 0;
  friend bool operator==(const Progression&, const Progression&) = default;
};

// The values of an integer in the loop's body, over `trips` iterations. `index` is fused into
// `step`, or a step itself.
std::optional<Progression> progression_of(const State& state, int64_t trips, Instruction step,
                                          Instruction index);

}  // namespace hlod::sdk
