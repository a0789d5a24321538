#include "analysis/flow/unused.h"

#include <utility>

namespace hlod {

void UnusedInstructions::update() {
  if (feed_.empty()) return;
  const ChangeSet changes = feed_.take();
  if (!changes.everything) {
    for (const InstructionId id : changes.instructions) {
      for (const InstructionId caller : effects_.recheck(id)) check(caller);
    }
  }
  for (const InstructionId id : changes.instructions) check(id);
  for (const InstructionId id : changes.users_changed) check(id);
  for (const ComputationId id : changes.computations) {
    const InstructionId root = module_.contains(id) ? module_[id].root : InstructionId{};
    const InstructionId old_root = std::exchange(roots_[id], root);
    if (old_root) check(old_root);
    if (root) check(root);
  }
}

void UnusedInstructions::check(InstructionId id) {
  ++work_;
  const bool is_unused = module_.contains(id) && module_.uses(id).empty() && !module_.is_root(id) &&
                         module_[id].opcode != Opcode::kParameter &&
                         module_[id].opcode != Opcode::kPlaceholder &&
                         module_.control_predecessors(id).empty() &&
                         module_.control_successors(id).empty() && !effects_.of(module_[id]);
  is_unused ? void(unused_.insert(id)) : void(unused_.erase(id));
}

}  // namespace hlod
