#pragma once

#include <absl/container/btree_set.h>

#include <string>
#include <string_view>
#include <vector>

#include "ir/core/module.h"
#include "ir/core/name_table.h"
#include "support/text_hash.h"

namespace hlod {

// Finds a module's instructions and computations by name. Each is inserted once it stands in its
// list, and erased before it leaves or is renamed.
class NameIndex {
 public:
  explicit NameIndex(const Module& module) : module_(module), first_by_name_(module) {}

  void insert(InstructionId id);
  void erase(InstructionId id);
  void insert(ComputationId id);
  void erase(ComputationId id);
  void reserve(size_t instructions) { first_by_name_.reserve(instructions); }
  void prefetch(std::string_view name) const { first_by_name_.prefetch(name); }

  InstructionId first(ComputationId scope, std::string_view name) const;
  // Unsorted. Without a scope, from the whole module.
  std::vector<InstructionId> all(ComputationId scope, std::string_view name) const;
  std::span<const ComputationId> computations(std::string_view name) const;  // In order.
  bool may_repeat() const { return !later_by_name_.empty(); }

  std::string unused_name(std::string_view stem);
  // Makes the next names depend on the module alone, not on what was handed out before.
  void forget_suffixes() { last_suffixes_.clear(); }

 private:
  // By computation, then by order. A computation sorts ahead of its instructions.
  struct ByPlace {
    using is_transparent = void;
    const Module* module;
    using Place = std::pair<ComputationId, uint64_t>;
    Place place(InstructionId id) const { return {module->parent(id), module->order(id)}; }
    static Place place(ComputationId id) { return {id, 0}; }
    bool operator()(auto a, auto b) const { return place(a) < place(b); }
  };

  bool is_taken(std::string_view name) const;

  const Module& module_;
  // In a dump no name repeats, so all instructions are in the first of these.
  NameTable first_by_name_;
  TextMap<std::string, absl::btree_set<InstructionId, ByPlace>> later_by_name_;
  TextMap<std::string, SmallList<ComputationId, 2>> computations_;
  TextMap<std::string, uint64_t> last_suffixes_;
};

}  // namespace hlod
