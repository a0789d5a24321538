// What the tiles of layouts add to arrays.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/memory/plan.h"

namespace hlod {

struct Padding {
  Position value;
  int64_t bytes = 0, data_bytes = 0;
  // The dimension that its tile stretches most, and to what. -1 if no dimension is the cause.
  int64_t dimension = -1, size = 0, padded_size = 0;
};

Padding tile_padding(const Module& module, Position value);
// Of the arrays in `profile.at_peak` that have any, the most first.
std::vector<Padding> padding_at_peak(const Module& module, const MemoryProfile& profile);

}  // namespace hlod
