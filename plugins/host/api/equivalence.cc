#include "plugins/host/api/equivalence.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

#include <algorithm>

namespace hlod {
namespace {

bool describes_only(const Attribute& attribute) {
  const Attr key = attribute.key();
  return key == Attr::kMetadata || key == Attr::kOrigin || key == Attr::kStatistics;
}

bool same_attributes(const Attributes& a, const Attributes& b) {
  for (auto i = a.begin(), j = b.begin();; ++i, ++j) {
    i = std::find_if_not(i, a.end(), describes_only);
    j = std::find_if_not(j, b.end(), describes_only);
    if (i == a.end() || j == b.end()) return i == a.end() && j == b.end();
    if (*i != *j) return false;
  }
}

class Comparison {
 public:
  explicit Comparison(const Module& module) : module_(module) {}

  bool alike(InstructionId a, InstructionId b) {
    if (!alike_here(module_[a], module_[b])) return false;
    while (!pending_.empty()) {
      const auto [left, right] = pending_.back();
      pending_.pop_back();
      if (!same_body(left, right)) return false;
    }
    return true;
  }

 private:
  using Pair = std::pair<ComputationId, ComputationId>;

  // Leaves the callees for later.
  bool alike_here(const Instruction& a, const Instruction& b) {
    if (a.opcode != b.opcode || a.shape != b.shape || a.parameter_number != b.parameter_number ||
        a.operands.size() != b.operands.size() || a.callees.size() != b.callees.size() ||
        !same_attributes(a.attributes, b.attributes)) {
      return false;
    }
    if (a.literal && b.literal && (a.literal->is_elided() || *a.literal != *b.literal)) {
      return false;
    }
    for (size_t i = 0; i < a.callees.size(); ++i) {
      const Pair pair(a.callees[i], b.callees[i]);
      if (pair.first != pair.second && seen_.insert(pair).second) pending_.push_back(pair);
    }
    return true;
  }

  // The same instructions in the same order.
  bool same_body(ComputationId a, ComputationId b) {
    if (module_.size(a) != module_.size(b) ||
        module_[a].execution_thread != module_[b].execution_thread) {
      return false;
    }
    absl::flat_hash_map<InstructionId, InstructionId> twin;
    const auto are_twins = [&](InstructionId x, InstructionId y) { return twin[x] == y; };
    InstructionId j = module_.first(b);
    for (const InstructionId i : module_.instructions(a)) {
      if (!alike_here(module_[i], module_[j]) ||
          !std::ranges::equal(module_[i].operands, module_[j].operands, are_twins) ||
          !std::ranges::equal(module_.control_predecessors(i), module_.control_predecessors(j),
                              are_twins)) {
        return false;
      }
      twin[i] = std::exchange(j, module_.next(j));
    }
    return are_twins(module_[a].root, module_[b].root);
  }

  const Module& module_;
  std::vector<Pair> pending_;
  absl::flat_hash_set<Pair> seen_;
};

// Without its callees.
uint64_t own_hash(const Module& module, InstructionId id) {
  const Instruction& instruction = module[id];
  uint64_t hash = absl::HashOf(instruction.opcode, instruction.shape, instruction.parameter_number);
  for (const Attribute& attribute : instruction.attributes) {
    if (!describes_only(attribute)) hash = absl::HashOf(hash, attribute.text());
  }
  if (!instruction.literal) return hash;
  if (instruction.literal->is_elided()) return absl::HashOf(hash, id);
  const std::span<const std::byte> bytes = instruction.literal->bytes();
  return absl::HashOf(hash,
                      std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

}  // namespace

bool same_operation(const Module& module, InstructionId a, InstructionId b) {
  return a == b || Comparison(module).alike(a, b);
}

uint64_t OperationHashes::of(InstructionId id) {
  uint64_t hash = own_hash(module_, id);
  if (!module_[id].callees.empty()) forget_changed();
  for (const ComputationId callee : module_[id].callees) {
    hash_with_callees(callee);
    hash = absl::HashOf(hash, module_.size(callee), bodies_.at(callee));
  }
  return hash;
}

void OperationHashes::forget_changed() {
  if (!feed_) feed_.emplace(module_, ChangeFeed::kFromNow);
  if (feed_->empty()) return;
  ChangeSet changes = feed_->take();
  std::vector<ComputationId> changed = std::move(changes.computations);
  for (const InstructionId id : changes.instructions) {
    if (module_.contains(id)) changed.push_back(module_.parent(id));
  }
  while (!changed.empty()) {
    const ComputationId id = changed.back();
    changed.pop_back();
    if (bodies_.erase(id) == 0 || !module_.contains(id)) continue;
    for (const Use& use : module_.callers(id)) changed.push_back(module_.parent(use.user));
  }
}

void OperationHashes::hash_with_callees(ComputationId id) {
  for (std::vector<ComputationId> stack = {id}; !stack.empty();) {
    const ComputationId current = stack.back();
    const size_t depth = stack.size();
    if (!bodies_.contains(current)) {
      for (const InstructionId each : module_.instructions(current)) {
        for (const ComputationId callee : module_[each].callees) {
          if (!bodies_.contains(callee)) stack.push_back(callee);
        }
      }
      if (stack.size() > depth) continue;
      const uint64_t hash = hash_body(current);
      bodies_[current] = hash;
    }
    stack.pop_back();
  }
}

// Only what the root depends on counts, so removing dead code outdates no hash.
uint64_t OperationHashes::hash_body(ComputationId id) const {
  absl::flat_hash_map<InstructionId, uint64_t> hashes;
  for (const InstructionId each : module_.instructions(id)) {
    uint64_t hash = own_hash(module_, each);
    for (const InstructionId operand : module_[each].operands)
      hash = absl::HashOf(hash, hashes[operand]);
    for (const ComputationId callee : module_[each].callees)
      hash = absl::HashOf(hash, bodies_.at(callee));
    hashes[each] = hash;
  }
  return hashes[module_[id].root];
}

}  // namespace hlod
