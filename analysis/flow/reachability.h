// Which instructions run before which in every order that data and control edges allow.
#pragma once

#include <span>
#include <vector>

#include "ir/core/module.h"

namespace hlod {

// Two instructions of one computation.
struct Precedence {
  InstructionId earlier, later;
  friend auto operator<=>(const Precedence&, const Precedence&) = default;
};

// For each pair, whether a path of edges leads from `earlier` to `later`. Most pairs are decided in
// constant time, by way of the computation's longest path. The rest share one sweep for each 64.
std::vector<bool> follow_from_edges(const Module& module, std::span<const Precedence> pairs);

}  // namespace hlod
