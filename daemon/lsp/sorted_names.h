// A module's names in alphabetical order, to complete those that are far from the caret.
#pragma once

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "daemon/lsp/mentions.h"

namespace hlod {

// It follows the module's changes, so only the first search costs the size of the module.
class SortedNames {
 public:
  explicit SortedNames(const Module& module) : module_(module), feed_(module) {}

  // Comes before a search. With much to do, the call goes to the background.
  void update(Call& call);
  // The first instructions of `scope` whose names start so; without a scope, computations.
  std::vector<Symbol> starting_with(ComputationId scope, std::string_view prefix,
                                    size_t most) const;

 private:
  using Entries = std::set<std::tuple<ComputationId, std::string, uint32_t>>;
  template <typename Key>
  using Places = SideTable<Key, std::optional<Entries::iterator>>;

  template <typename Key>
  void update(Call& call, std::vector<Key>& backlog, Places<Key>& places);
  ComputationId scope_of(InstructionId id) const { return module_.parent(id); }
  static ComputationId scope_of(ComputationId /*id*/) { return {}; }

  const Module& module_;
  ChangeFeed feed_;
  ChangeSet backlog_;  // What a cancelled call has left.
  Entries entries_;
  Places<InstructionId> instructions_;
  Places<ComputationId> computations_;
};

}  // namespace hlod
