// Finds the instruction that a user names.
#pragma once

#include <optional>
#include <string>

#include "daemon/workspace/hlo_file.h"

namespace hlod {

struct InstructionName {
  std::string instruction;  // With or without `%`, as is the next.
  std::optional<std::string> computation;
  std::optional<size_t> module;
};

struct FoundInstruction {
  Unit* unit = nullptr;
  InstructionId id;
};

// Throws Error if there is none, or if the name is ambiguous.
FoundInstruction find_instruction(const HloFile& file, const InstructionName& name);

}  // namespace hlod
