#include "ir/core/side_effects.h"

#include <algorithm>

namespace hlod {

bool SideEffects::of(const Instruction& instruction) {
  if (instruction.opcode == Opcode::kPlaceholder) return false;
  return instruction.opcode == Opcode::kOpaque || has_side_effect(instruction) ||
         std::ranges::any_of(instruction.callees, [&](ComputationId id) { return of(id); });
}

bool SideEffects::of(ComputationId id) {
  if (const auto found = counts_.find(id); found != counts_.end()) return found->second > 0;
  scan(id);
  return counts_[id] > 0;
}

// Callees first, and without recursion, since calls may nest to any depth.
void SideEffects::scan(ComputationId id) {
  for (std::vector<ComputationId> stack = {id}; !stack.empty();) {
    const ComputationId current = stack.back();
    if (counts_.contains(current)) {
      stack.pop_back();
      continue;
    }
    for (const InstructionId each : module_.instructions(current)) {
      for (const ComputationId callee : module_[each].callees) {
        if (!counts_.contains(callee)) stack.push_back(callee);
      }
    }
    if (stack.back() != current) continue;
    int32_t count = 0;
    for (const InstructionId each : module_.instructions(current)) {
      // An id that is still counted for another computation is moved by its own recheck.
      if (of(module_[each]) && effectful_.try_emplace(each, current).second) ++count;
    }
    counts_[current] = count;
  }
}

void SideEffects::notice(const Instruction& instruction) {
  if (counts_.empty() || !of(instruction)) return;
  counts_.clear();
  effectful_.clear();
}

std::vector<InstructionId> SideEffects::recheck(InstructionId id) {
  std::vector<InstructionId> callers;
  const auto count = [&](ComputationId parent, int32_t step) {
    const int32_t after = counts_[parent] += step;
    if ((after > 0) == (after - step > 0) || !module_.contains(parent)) return;
    for (const Use caller : module_.callers(parent)) callers.push_back(caller.user);
  };
  for (size_t next = 0;; id = callers[next++]) {
    const bool counts = module_.contains(id) && counts_.contains(module_.parent(id));
    const ComputationId now = counts && of(module_[id]) ? module_.parent(id) : ComputationId{};
    const auto known = effectful_.find(id);
    const ComputationId before = known != effectful_.end() ? known->second : ComputationId{};
    if (before != now) {
      now ? void(effectful_[id] = now) : effectful_.erase(known);
      if (before) count(before, -1);
      if (now) count(now, 1);
    }
    if (next == callers.size()) return callers;
  }
}

}  // namespace hlod
