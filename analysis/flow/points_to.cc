#include "analysis/flow/points_to.h"

#include "analysis/flow/reach.h"

namespace hlod {

std::vector<Slot> PointsTo::buffers(Slot slot) const {
  if (slot == kNothing) return {};
  std::vector<Slot> found = reach(origins_.of(slot), [&](Slot origin, auto add) {
    if (!origins_.is_merge(origin)) return;
    for (LinkId link : graph_.links().in(origin)) {
      if (graph_.is(link, Flow::kPointer)) add(origins_.of(graph_.links().from(link)));
    }
  });
  std::erase_if(found, [&](Slot origin) { return origins_.is_merge(origin); });
  return found;
}

std::vector<Slot> PointsTo::aliases(Slot definition) const {
  if (definition == kNothing || origins_.of(definition) != definition ||
      origins_.is_merge(definition)) {
    return {};
  }
  return reach(definition, [&](Slot slot, auto add) {
    for (LinkId link : graph_.links().out(slot)) {
      if (graph_.is(link, Flow::kPointer)) add(graph_.links().to(link));
    }
  });
}

bool PointsTo::is_ambiguous(InstructionId id) const {
  for (uint32_t node = 0; node < graph_.module()[id].shape.node_count(); ++node) {
    if (buffers(graph_.slots().at({id, node})).size() > 1) return true;
  }
  return false;
}

bool PointsTo::is_distinct(InstructionId id) const {
  absl::flat_hash_set<Slot> seen;
  for (uint32_t node = 0; node < graph_.module()[id].shape.node_count(); ++node) {
    for (Slot buffer : buffers(graph_.slots().at({id, node}))) {
      if (!seen.insert(buffer).second) return false;
    }
  }
  return true;
}

}  // namespace hlod
