// Unused and loop-invariant instructions, as diagnostics that only an editor gets.
#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "daemon/workspace/unit.h"

namespace hlod {

inline constexpr std::string_view kUnusedCode = "unused", kInvariantCode = "loop-invariant";

// Diagnostics are sent whole after each edit. Past this many of a kind, one counts them, and
// inlay hints mark those that are in view.
inline constexpr size_t kMostHintsListed = 8;

const std::set<InstructionId>& unused_in(Unit& unit);
const std::set<InstructionId>& recomputed_in(Unit& unit);

// With the file's offsets.
Diagnostic unused_hint(const Unit& unit, InstructionId id);
Diagnostic invariant_hint(const Unit& unit, InstructionId id);
std::vector<Diagnostic> hints_of(Unit& unit);

}  // namespace hlod
