#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <set>

#include "ir/core/module.h"
#include "ir/verify/finding.h"

namespace hlod::verify {

// Checks what communicating instructions must agree on, wherever in the module they are: host
// transfers on one channel are alike, and either all all-reduces constrain layouts or none does.
class Channels {
 public:
  explicit Channels(const Module& module) : module_(module) {}

  static bool concerns(Opcode opcode) {
    return opcode == Opcode::kSend || opcode == Opcode::kRecv || opcode == Opcode::kAllReduce;
  }
  // For each instruction that has changed or is gone, if its old or new opcode is of concern.
  void record_change(InstructionId id);
  // Checks the groups that this has touched, and returns how many they are.
  uint64_t update();
  void append_faults(std::vector<Fault>& faults) const;

 private:
  // The opcode, and then the channel of a transfer or whether an all-reduce is constrained.
  using Group = std::pair<Opcode, int64_t>;
  static constexpr Group kConstrained{Opcode::kAllReduce, 1};
  static constexpr Group kUnconstrained{Opcode::kAllReduce, 0};

  bool is_in_conflict(const Group& group) const;

  const Module& module_;
  absl::flat_hash_map<InstructionId, Group> group_of_;
  std::map<Group, std::set<InstructionId>> members_;
  std::set<Group> touched_, in_conflict_;
};

}  // namespace hlod::verify
