#include "analysis/flow/alias_classes.h"

namespace hlod {

void AliasClasses::update(const std::vector<LinkChange>& links, const Dataflow::Changes& changes) {
  for (const LinkChange& change : links) {
    if ((change.kinds & Flow::kMustAlias) != 0) reconsider(change.link);
  }
  for (Slot slot : changes.moved) reconsider_edges_at(graph_.links(), slot);
  for (Slot origin : changes.merges.new_values) {
    dissolve_class_of(origin);
    reconsider_edges_at(edges_, origin);
  }
  for (Slot merge : changes.merges.new_inputs) {
    if (dataflow_.merges().is_union(merge)) dissolve_class_of(merge);
  }

  for (LinkId edge : unapplied_.take()) apply(edge);
  while (!unopened_unions_.empty()) {
    const Slot set = unopened_unions_.back();
    unopened_unions_.pop_back();
    dataflow_.for_each_input(set, [&](Slot input) { join(set, input); });
  }
}

std::vector<Slot> AliasClasses::values_with(Slot value) const {
  const ClassId id = class_of_.get(value);
  if (!id) return {value};
  std::vector<Slot> values;
  for (Slot member : classes_.get(id).members) {
    if (!dataflow_.merges().is_union(member)) values.push_back(member);
  }
  return values;
}

std::vector<Slot> AliasClasses::leaders() const {
  std::vector<Slot> leaders;
  for (ClassId id{0}; id.index < class_ids_.end(); ++id.index) {
    if (classes_.get(id).members.size() > 1) leaders.push_back(classes_.get(id).members.front());
  }
  return leaders;
}

void AliasClasses::reconsider(LinkId edge) {
  if (const Slot anchor = anchor_of_.get(edge)) dissolve_class_of(anchor);
  unapplied_.insert(edge);
}

void AliasClasses::reconsider_edges_at(const SlotGraph& graph, Slot slot) {
  for (const SlotGraph::Edges& links : {graph.in(slot), graph.out(slot)}) {
    for (LinkId link : links) {
      if (graph_.is(link, Flow::kMustAlias)) reconsider(link);
    }
  }
}

void AliasClasses::dissolve_class_of(Slot value) {
  const ClassId id = class_of_.get(value);
  if (!id) return;
  const Class& dissolved = classes_[id];
  for (Slot member : dissolved.members) class_of_[member] = {};
  for (LinkId edge : dissolved.edges) {
    anchor_of_[edge] = {};
    unapplied_.insert(edge);
  }
  release(id);
}

void AliasClasses::release(ClassId id) {
  classes_[id].members.clear();
  classes_[id].edges.clear();
  class_ids_.release(id);
}

void AliasClasses::apply(LinkId edge) {
  ++work_;
  if (!graph_.is(edge, Flow::kMustAlias)) return edges_.erase(edge);
  const Slot from = dataflow_.origins().of(graph_.links().from(edge));
  const Slot to = dataflow_.origins().of(graph_.links().to(edge));
  edges_.set(edge, from, to);
  const Slot a = dataflow_.merges().value(from);
  const Slot b = dataflow_.merges().value(to);
  if (a == kNothing || b == kNothing || (a == b && !dataflow_.merges().is_union(a))) return;
  classes_[join(a, b)].edges.push_back(edge);
  anchor_of_[edge] = a;
}

AliasClasses::ClassId AliasClasses::class_for(Slot value) {
  ClassId& id = class_of_[value];
  if (id) return id;
  ++work_;
  id = class_ids_.allocate();
  classes_[id].members.push_back(value);
  if (dataflow_.merges().is_union(value)) unopened_unions_.push_back(value);
  return id;
}

// The smaller class moves into the larger.
AliasClasses::ClassId AliasClasses::join(Slot a, Slot b) {
  ClassId kept = class_for(a);
  ClassId moved = class_for(b);
  if (kept == moved) return kept;
  if (classes_[kept].members.size() < classes_[moved].members.size()) std::swap(kept, moved);
  const Class& from = classes_[moved];
  Class& into = classes_[kept];
  for (Slot member : from.members) {
    class_of_[member] = kept;
    into.members.push_back(member);
  }
  for (LinkId edge : from.edges) into.edges.push_back(edge);
  release(moved);
  return kept;
}

}  // namespace hlod
