#include "plugins/host/api/net_effect.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>
#include <variant>

namespace hlod {
namespace {

// Says of each entry whether it lasts. The first entry for a part holds the state to compare with.
class LastingChange {
 public:
  explicit LastingChange(const Module& module) : module_(module) {}

  bool operator()(const Transaction::Added& entry) {
    added_.insert(entry.id);
    return module_.contains(entry.id);
  }
  bool operator()(const Transaction::ComputationAdded& entry) {
    added_computations_.insert(entry.id);
    return module_.contains(entry.id);
  }
  bool operator()(const Transaction::Updated& entry) {
    if (!module_.contains(entry.id) || !is_first(entry.id, kContents)) return false;
    const Instruction &old = entry.old, &now = module_[entry.id];
    return std::string_view(old.name) != std::string_view(now.name) || old.opcode != now.opcode ||
           old.shape != now.shape || old.parameter_number != now.parameter_number ||
           old.attributes != now.attributes || old.literal.get() != now.literal.get() ||
           !std::ranges::equal(old.operands, now.operands) ||
           !std::ranges::equal(old.callees, now.callees);
  }
  bool operator()(const Transaction::OperandSet& entry) {
    if (!module_.contains(entry.id) || !is_first(entry.id, entry.index)) return false;
    const auto& operands = module_[entry.id].operands;
    return entry.index >= operands.size() || operands[entry.index] != entry.old;
  }
  bool operator()(const Transaction::ControlSet& entry) {
    return module_.contains(entry.id) && is_first(entry.id, kControlEdges) &&
           !std::ranges::equal(entry.old, module_.control_predecessors(entry.id));
  }
  bool operator()(const Transaction::ComputationUpdated& entry) {
    return module_.contains(entry.id) && updated_computations_.insert(entry.id).second &&
           entry.old != module_[entry.id];
  }
  template <typename Entry>
  bool operator()(const Entry& entry) const {
    if constexpr (requires { entry.id; }) {
      return !is_added(entry.id);
    } else {
      return true;
    }
  }

 private:
  // The other parts of an instruction are its operands, by their numbers.
  static constexpr int64_t kContents = -1, kControlEdges = -2;

  bool is_first(InstructionId id, int64_t part) { return touched_.emplace(id, part).second; }
  bool is_added(InstructionId id) const { return added_.contains(id); }
  bool is_added(ComputationId id) const { return added_computations_.contains(id); }

  const Module& module_;
  absl::flat_hash_set<InstructionId> added_;
  absl::flat_hash_set<ComputationId> added_computations_, updated_computations_;
  absl::flat_hash_set<std::pair<InstructionId, int64_t>> touched_;
};

}  // namespace

bool has_net_effect(const Module& module, std::span<const Transaction::Entry> log) {
  LastingChange lasts(module);
  return std::ranges::any_of(log, [&](const auto& entry) { return std::visit(lasts, entry); });
}

}  // namespace hlod
