#include "analysis/flow/instruction_index.h"

#include <algorithm>

namespace hlod {

bool InstructionIndex::update(const ChangeSet& changes) {
  bool has_changed = !changes.computations.empty();
  for (const InstructionId id : changes.instructions) {
    if (module_.contains(id) && belongs_(module_[id])) {
      members_.insert(id);
      has_changed = true;
    } else if (!changes.everything && members_.erase(id) > 0) {
      has_changed = true;
    }
  }
  if (has_changed) in_order_.clear();
  return has_changed;
}

const std::vector<InstructionId>& InstructionIndex::in_order() {
  if (!in_order_.empty()) return in_order_;
  std::vector<std::pair<std::pair<uint64_t, uint64_t>, InstructionId>> placed;
  placed.reserve(members_.size());
  for (const InstructionId id : members_) {
    placed.push_back({{module_.order(module_.parent(id)), module_.order(id)}, id});
  }
  std::ranges::sort(placed);
  for (const auto& [place, id] : placed) in_order_.push_back(id);
  return in_order_;
}

}  // namespace hlod
