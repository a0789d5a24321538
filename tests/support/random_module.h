#pragma once

#include <cstdint>
#include <string>

namespace hlod::testing {

struct RandomModuleOptions {
  int size = 40;         // About how many operations to choose; each takes a few instructions.
  bool outfeeds = true;  // Whether loops may have a side effect.
};

// The text of a valid module of small arrays that runs quickly on any arguments. It is rich in
// what passes look for: identities, chains of one opcode, repeats, dead code and loop invariants.
std::string random_module(uint64_t seed, const RandomModuleOptions& options = {});

}  // namespace hlod::testing
