// What an instruction says of itself, apart from its name, its place and its edges.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/core/instruction.h"

namespace hlod {

// One way in which two instructions, or two modules' headers, differ.
struct Change {
  // "opcode", "shape", "layout", "sharding", "attribute", "value", "operand", "callee", "control",
  // "root" or "computation".
  std::string kind;
  std::string subject;  // Which attribute or operand, if there are several.
  std::string before, after;
};

// Metadata, origins, statistics and the numbers of channels are no difference.
std::vector<Change> changes_between(const Instruction& before, const Instruction& after);

// Equal where there are no such changes, but for the number of a parameter.
uint64_t label_of(const Instruction& instruction);

// The order of its arguments matters.
uint64_t mix(uint64_t a, uint64_t b);

}  // namespace hlod
