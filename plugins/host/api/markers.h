// What XLA's custom call targets and frontend attributes ask of passes.
#pragma once

#include <cstdint>
#include <string_view>

#include "hlod/abi_types.h"
#include "ir/core/module.h"

namespace hlod {

enum class PassAction : uint8_t {
  kRemove = HLOD_ACTION_REMOVE,
  kMerge = HLOD_ACTION_MERGE,
  kRewrite = HLOD_ACTION_REWRITE,
  kHoist = HLOD_ACTION_HOIST,
  kHoistAlone = HLOD_ACTION_HOIST_ALONE,
  kHoistSiblings = HLOD_ACTION_HOIST_SIBLINGS,
  kHoistFrom = HLOD_ACTION_HOIST_FROM,
  kInline = HLOD_ACTION_INLINE,
};

// Why a pass may not do that to the instruction. Without data if it may.
std::string_view obstacle_to(PassAction action, const Module& module, InstructionId id);

// Whether inlining copies that frontend attribute from a call to the instructions of its callee.
bool is_inherited_by_inlining(std::string_view key);

}  // namespace hlod
