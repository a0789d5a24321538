#include "daemon/lsp/sorted_names.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace hlod {

template <typename Key>
void SortedNames::update(Call& call, std::vector<Key>& backlog, Places<Key>& places) {
  // Another call may take from the backlog at a checkpoint.
  for (; !backlog.empty(); call.checkpoint()) {
    const Key id = backlog.back();
    backlog.pop_back();
    if (const auto old = std::exchange(places[id], std::nullopt)) entries_.erase(*old);
    if (!module_.contains(id)) continue;
    places[id] = entries_.emplace(scope_of(id), module_[id].name, id.index).first;
  }
}

void SortedNames::update(Call& call) {
  constexpr size_t kLongBacklog = 2000;
  const ChangeSet changes = feed_.take();
  std::ranges::copy(changes.instructions, std::back_inserter(backlog_.instructions));
  std::ranges::copy(changes.computations, std::back_inserter(backlog_.computations));
  if (backlog_.instructions.size() + backlog_.computations.size() > kLongBacklog) {
    call.run_in_background();
  }
  update(call, backlog_.instructions, instructions_);
  update(call, backlog_.computations, computations_);
}

std::vector<Symbol> SortedNames::starting_with(ComputationId scope, std::string_view prefix,
                                               size_t most) const {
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
