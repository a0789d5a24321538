#include "ir/verify/channels.h"

#include <algorithm>

namespace hlod::verify {

void Channels::record_change(InstructionId id) {
  if (const auto old = group_of_.extract(id)) {
    const auto members = members_.find(old.mapped());
    members->second.erase(id);
    if (members->second.empty()) members_.erase(members);
    touched_.insert(old.mapped());
  }
  if (!module_.contains(id) || !concerns(module_[id].opcode)) return;
  const Instruction& instruction = module_[id];
  const bool is_transfer = instruction.opcode != Opcode::kAllReduce;
  if (is_transfer && !instruction.attributes.flag(Attr::kIsHostTransfer)) return;
  const Group group{
      instruction.opcode,
      instruction.attributes.integer(is_transfer ? Attr::kChannelId : Attr::kConstrainLayout)};
  group_of_[id] = group;
  members_[group].insert(id);
  touched_.insert(group);
}

bool Channels::is_in_conflict(const Group& group) const {
  const auto members = members_.find(group);
  if (members == members_.end()) return false;
  if (group == kConstrained) return members_.contains(kUnconstrained);
  const Instruction& model = module_[*members->second.begin()];
  return std::ranges::any_of(members->second, [&](InstructionId id) {
    const Instruction& other = module_[id];
    return !equal_ignoring_layout(model.shape, other.shape) ||
           model.attributes.text(Attr::kFrontendAttributes) !=
               other.attributes.text(Attr::kFrontendAttributes);
  });
}

uint64_t Channels::update() {
  if (touched_.erase(kUnconstrained) != 0) touched_.insert(kConstrained);
  const std::set<Group> groups = std::exchange(touched_, {});
  for (const Group& group : groups) {
    in_conflict_.erase(group);
    if (is_in_conflict(group)) in_conflict_.insert(group);
  }
  return groups.size();
}

// The conflict has no single cause, so each member is reported.
void Channels::append_faults(std::vector<Fault>& faults) const {
  for (const Group& group : in_conflict_) {
    const std::string message =
        group == kConstrained
            ? "this all-reduce has constrain_layout, but others in the module do not"
            : phrase("each ", group.first, " on host channel ", group.second,
                     " must have the same shape and frontend_attributes");
    for (InstructionId id : members_.at(group)) {
      faults.push_back(Finding(anchor_at(id, Anchor::kOpcode), Code::kChannel, message).fault);
      faults.back().impact = Impact::kDevices;
    }
  }
}

}  // namespace hlod::verify
