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

}  // namespace

bool same_operation(const Module& module, InstructionId a, InstructionId b) {
  return a == b || Comparison(module).alike(a, b);
}

uint64_t operation_hash(const Module& module, InstructionId id) {
  const Instruction& instruction = module[id];
  uint64_t hash = absl::HashOf(instruction.opcode, instruction.shape, instruction.parameter_number);
  for (const Attribute& attribute : instruction.attributes) {
    if (!describes_only(attribute)) hash = absl::HashOf(hash, attribute.text());
  }
  for (const ComputationId callee : instruction.callees) {
    hash = absl::HashOf(hash, module.size(callee));
  }
  if (!instruction.literal) return hash;
  if (instruction.literal->is_elided()) return absl::HashOf(hash, id);
  const std::span<const std::byte> bytes = instruction.literal->bytes();
  return absl::HashOf(hash,
                      std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

}  // namespace hlod
