#pragma once

#include <cstdint>
#include <string>

namespace hlod::test {

// The text of a valid module of small arrays that runs quickly on any arguments. It is rich in
// what passes look for: identities, chains of one opcode, repeats, dead code and loop invariants.
std::string random_module(uint64_t seed);

}  // namespace hlod::test
