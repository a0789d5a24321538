// The ways in which a module is made smaller. To add one, write its function and its row.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "ir/core/module.h"

namespace hlod::reduce {

// An instruction, and which of its operands, callees or other choices is meant.
struct Place {
  InstructionId instruction;
  int64_t choice = 0;
};

// A pass need not keep the module valid, since each candidate is verified, nor remove what it
// leaves unused. It is applied to several places at once, last first.
struct DeltaPass {
  std::string_view name;
  // How many choices there are at an instruction.
  int64_t (*choices)(const Module& module, InstructionId id);
  void (*apply)(Module& module, Place place);
  bool is_one_at_a_time = false;  // Where a second place would undo the first.
};

// Those that remove most come first.
std::span<const DeltaPass> delta_passes();

std::vector<Place> places_for(const DeltaPass& pass, const Module& module);
// Also removes what falls out of use, and brings the header into agreement with the entry.
void apply(const DeltaPass& pass, std::span<const Place> places, Module& module);

}  // namespace hlod::reduce
