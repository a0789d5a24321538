#include "ir/proto/identities.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "ir/core/unique_names.h"
#include "ir/proto/schema.h"
#include "support/error.h"

namespace hlod::proto {
namespace {

// Names those of `parts` that have no original.
template <typename Key, typename Wanted>
void name_apart(const std::vector<Key>& parts, SideTable<Key, Identity<Key>>& identities,
                Wanted wanted) {
  if (std::ranges::all_of(parts, [&](Key id) { return !!identities[id].original; })) return;
  absl::flat_hash_set<std::string> taken;
  for (const Key id : parts) {
    if (identities[id].original) taken.insert(identities[id].name);
  }
  int64_t suffix = 0;
  for (const Key id : parts) {
    if (identities[id].original) continue;
    const std::string stem(wanted(id));
    std::string& name = identities[id].name = stem;
    while (!taken.insert(name).second) name = absl::StrCat(stem, ".", ++suffix);
  }
}

int64_t next_id(int64_t& last) {
  if (last >= INT32_MAX) throw Error("the module's ids leave no room for a new one");
  return ++last;
}

}  // namespace

Identities::Identities(const Module& module, const Module& original, const ProtoIndex& index) {
  match(module, original, index);
  name_new_parts(module, original.computation_count() > 0);
  number_new_parts(module, original, index);
}

void Identities::match(const Module& module, const Module& original, const ProtoIndex& index) {
  IdSet<InstructionId> claimed;
  for (const ComputationId id : module.computations()) {
    const ComputationId before = original.find_computation(module[id].name);
    if (!before || module.find_computation(module[id].name) != id) continue;
    computations_[id] = {index.computations[before.index].id, module[id].name, before};
    for (const InstructionId instruction : module.instructions(id)) {
      const Name& name = module[instruction].name;
      const InstructionId was = name.empty() ? InstructionId{} : original.find(before, name);
      if (!was || !claimed.insert(was)) continue;
      instructions_[instruction] = {index.instructions[was.index].id, name.str(), was};
    }
  }
}

// Text gets the names that XLA's parser would give it. Those might take an original's.
void Identities::name_new_parts(const Module& module, bool has_original) {
  std::vector<ComputationId> computations;
  std::vector<InstructionId> instructions;
  for (const ComputationId id : module.computations()) {
    computations.push_back(id);
    for (const InstructionId instruction : module.instructions(id)) {
      instructions.push_back(instruction);
    }
  }
  const UniqueNames unique(module);
  const auto wanted = [&](auto id) {
    const std::string_view own = module[id].name;
    return has_original && !own.empty() ? own : unique[id];
  };
  name_apart(computations, computations_, wanted);
  name_apart(instructions, instructions_, wanted);
}

void Identities::number_new_parts(const Module& module, const Module& original,
                                  const ProtoIndex& index) {
  int64_t last_computation = 0;
  int64_t last_in_module = 0;
  SideTable<ComputationId, int64_t> last_in_computation;
  bool has_upper_halves = true;
  for (const ComputationId id : original.computations()) {
    const int64_t computation = index.computations[id.index].id;
    last_computation = std::max(last_computation, computation);
    for (const InstructionId instruction : original.instructions(id)) {
      const int64_t whole = index.instructions[instruction.index].id;
      has_upper_halves = has_upper_halves && whole >> kLocalIdBits == computation;
      last_in_computation[id] = std::max<int64_t>(last_in_computation[id], local_id(whole));
    }
    last_in_module = std::max(last_in_module, last_in_computation[id]);
  }

  for (const ComputationId id : module.computations()) {
    Identity<ComputationId>& computation = computations_[id];
    if (!computation.original) computation.id = next_id(last_computation);
    int64_t last = computation.original ? last_in_computation[computation.original] : 0;
    for (const InstructionId instruction : module.instructions(id)) {
      if (instructions_[instruction].original) continue;
      instructions_[instruction].id = has_upper_halves
                                          ? computation.id << kLocalIdBits | next_id(last)
                                          : next_id(last_in_module);
    }
  }
}

}  // namespace hlod::proto
