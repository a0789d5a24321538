#include "analysis/flow/dataflow.h"

#include "analysis/flow/reach.h"

namespace hlod {

Dataflow::Changes Dataflow::update(const std::vector<LinkChange>& changes) {
  Changes result{origins_.update(changes)};
  result.merges = merges_.update(changes, result.moved);
  return result;
}

std::vector<Slot> Dataflow::members(Slot set, bool keep_phis) const {
  if (set == kNothing) return {};
  const auto is_open = [&](Slot slot) {
    return keep_phis ? merges_.is_union(slot) : origins_.is_merge(slot);
  };
  std::vector<Slot> members = reach(set, [&](Slot slot, auto add) {
    if (is_open(slot)) for_each_input(slot, add);
  });
  std::erase_if(members, is_open);
  return members;
}

}  // namespace hlod
