#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <string>
#include <string_view>
#include <vector>

#include "ir/module.h"

namespace hlod {

// Finds a module's instructions and computations by name. Each is inserted once it stands in its
// list, and erased before it leaves or is renamed.
class NameIndex {
 public:
  explicit NameIndex(const Module& module) : module_(module), bearers_(0, {&module}, {&module}) {}

  void insert(InstructionId id);
  void erase(InstructionId id);
  void insert(ComputationId id);
  void erase(ComputationId id);
  void reserve(size_t instructions) { bearers_.reserve(instructions); }

  InstructionId first(ComputationId scope, std::string_view name) const;
  // Unsorted. Without a scope, from the whole module.
  std::vector<InstructionId> all(ComputationId scope, std::string_view name) const;
  std::span<const ComputationId> computations(std::string_view name) const;  // In order.

  std::string unused_name(std::string_view stem);
  // Makes the next names depend on the module alone, not on what was handed out before.
  void forget_suffixes() { last_suffixes_.clear(); }

 private:
  // Hashes and compares ids by their names, so that the set stores no string.
  struct ByName {
    using is_transparent = void;
    const Module* module;
    std::string_view name(InstructionId id) const { return (*module)[id].name; }
    static std::string_view name(std::string_view name) { return name; }
    size_t operator()(auto key) const { return absl::Hash<std::string_view>()(name(key)); }
    bool operator()(auto a, auto b) const { return name(a) == name(b); }
  };
  // By computation, then by order. A computation sorts ahead of its instructions.
  struct ByPlace {
    using is_transparent = void;
    const Module* module;
    using Place = std::pair<ComputationId, uint64_t>;
    Place place(InstructionId id) const { return {module->parent(id), module->order(id)}; }
    static Place place(ComputationId id) { return {id, 0}; }
    bool operator()(auto a, auto b) const { return place(a) < place(b); }
  };
  struct TextHash {
    using is_transparent = void;
    size_t operator()(std::string_view text) const { return absl::Hash<std::string_view>()(text); }
  };
  template <typename Value>
  using ByText = absl::flat_hash_map<std::string, Value, TextHash, std::equal_to<>>;

  bool is_taken(std::string_view name) const;

  const Module& module_;
  // In a dump every name has one bearer. Those who come to a name later are namesakes.
  absl::flat_hash_set<InstructionId, ByName, ByName> bearers_;
  ByText<absl::btree_set<InstructionId, ByPlace>> namesakes_;
  ByText<absl::InlinedVector<ComputationId, 2>> computations_;
  ByText<uint64_t> last_suffixes_;
};

}  // namespace hlod
