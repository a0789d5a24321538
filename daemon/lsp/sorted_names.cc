#include "daemon/lsp/sorted_names.h"

namespace hlod {

template <typename Key>
void SortedNames::update(const std::vector<Key>& changed, Places<Key>& places) {
  for (const Key id : changed) {
    if (const auto old = std::exchange(places[id], std::nullopt)) entries_.erase(*old);
    if (!module_.contains(id)) continue;
    places[id] = entries_.emplace(scope_of(id), module_[id].name, id.index).first;
  }
}

std::vector<Symbol> SortedNames::starting_with(ComputationId scope, std::string_view prefix,
                                               size_t most) {
  const ChangeSet changes = feed_.take();
  update(changes.instructions, instructions_);
  update(changes.computations, computations_);
  std::vector<Symbol> found;
  for (auto entry = entries_.lower_bound({scope, std::string(prefix), 0});
       entry != entries_.end() && found.size() < most; ++entry) {
    const auto& [its_scope, name, index] = *entry;
    if (its_scope != scope || !name.starts_with(prefix)) break;
    found.push_back(scope ? Symbol{.instruction = {index}} : Symbol{.computation = {index}});
  }
  return found;
}

}  // namespace hlod
