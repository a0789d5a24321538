// Where in the user's program an instruction comes from.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/core/module.h"

namespace hlod {

struct SourceFrame {
  std::string file, function;
  int64_t line = 0, column = 0;  // Lines count from one, columns from zero.
};

// Innermost first: from the stack-frame tables, or else the one frame that older metadata has.
std::vector<SourceFrame> source_stack(const Module& module, InstructionId id);

std::string op_name(const Instruction& instruction);  // Empty if it has none.

}  // namespace hlod
