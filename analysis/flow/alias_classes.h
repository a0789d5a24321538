// Which SSA values must lie in one buffer.
#pragma once

#include <vector>

#include "analysis/flow/dataflow.h"

namespace hlod {

// The classes that must-alias edges make. A new edge joins two of them. When a edge goes or its
// values change, its class is dissolved and built again from the edges that it remembers.
class AliasClasses {
 public:
  explicit AliasClasses(const Dataflow& dataflow) : dataflow_(dataflow), graph_(dataflow.graph()) {}

  void update(const std::vector<LinkChange>& links, const Dataflow::Changes& changes);

  // The same slot for all the values of a class. Which one depends on past edits.
  Slot leader(Slot value) const {
    const ClassId id = class_of_.get(value);
    return id ? classes_.get(id).members.front() : value;
  }
  // The values in one buffer with this one, in no particular order.
  std::vector<Slot> values_with(Slot value) const;
  // The leader of each class of more than one value. The order depends on past edits.
  std::vector<Slot> leaders() const;
  uint64_t work() const { return work_; }

 private:
  using ClassId = Id<struct ClassTag>;
  // A value without edges has none. A union with an edge is a member, as is all that it holds.
  struct Class {
    SmallList<Slot, 3> members;
    SmallList<LinkId, 3> edges;
  };

  void reconsider(LinkId edge);
  void reconsider_edges_at(const SlotGraph& graph, Slot slot);
  void dissolve_class_of(Slot value);
  void release(ClassId id);
  void apply(LinkId edge);
  ClassId class_for(Slot value);
  ClassId join(Slot a, Slot b);

  const Dataflow& dataflow_;
  const FlowGraph& graph_;
  SlotGraph edges_;                     // Between the origins of their ends.
  PagedTable<LinkId, Slot> anchor_of_;  // A member of the class that remembers the edge.
  PagedTable<Slot, ClassId> class_of_;
  PagedTable<ClassId, Class> classes_;
  IdPool<ClassId> class_ids_;
  uint64_t work_ = 0;

  // Of the update in progress.
  IdSet<LinkId> unapplied_;
  std::vector<Slot> unopened_unions_;
};

}  // namespace hlod
