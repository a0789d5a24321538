#include "plugins/host/api/effects.h"

#include <algorithm>

namespace hlod {
namespace {

bool has_own_effect(const Instruction& instruction) {
  return instruction.opcode == Opcode::kOpaque || has_side_effect(instruction);
}

}  // namespace

bool Effects::of(const Instruction& instruction) {
  return has_own_effect(instruction) ||
         std::ranges::any_of(instruction.callees, [&](ComputationId id) { return of(id); });
}

bool Effects::of(ComputationId id) {
  if (const auto found = known_.find(id); found != known_.end()) return found->second;
  // A computation is scanned twice at most: to find its callees, and once they are known.
  for (std::vector<ComputationId> stack = {id}; !stack.empty();) {
    const ComputationId current = stack.back();
    if (known_.contains(current)) {
      stack.pop_back();
      continue;
    }
    const size_t depth = stack.size();
    bool effect = false;
    for (InstructionId i = module_.first(current); i && !effect; i = module_.next(i)) {
      effect = has_own_effect(module_[i]);
      for (const ComputationId callee : module_[i].callees) {
        const auto found = known_.find(callee);
        if (found == known_.end()) stack.push_back(callee);
        effect = effect || (found != known_.end() && found->second);
      }
    }
    if (effect || stack.size() == depth) {
      known_[current] = effect;
      stack.resize(depth - 1);
    }
  }
  return known_[id];
}

void Effects::notice(const Instruction& instruction) {
  if (!known_.empty() && of(instruction)) known_.clear();
}

}  // namespace hlod
