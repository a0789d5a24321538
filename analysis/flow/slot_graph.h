#pragma once

#include <array>
#include <cstdint>

#include "analysis/flow/slots.h"
#include "support/paged_table.h"

namespace hlod {

using LinkId = Id<struct LinkTag>;

// A directed multigraph over slots whose edges are named by the caller. An edge comes and goes in
// constant time, whatever the degree of its ends.
class SlotGraph {
  enum End : uint8_t { kFrom, kTo };

 public:
  // The edges at one end of a slot, in an order that depends on past edits.
  class Edges {
   public:
    Edges(const SlotGraph& graph, LinkId edge, End end) : graph_(&graph), edge_(edge), end_(end) {}
    Edges begin() const { return *this; }
    std::default_sentinel_t end() const { return {}; }
    LinkId operator*() const { return edge_; }
    void operator++() { edge_ = graph_->edges_.get(edge_)[end_].next; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !edge_; }

   private:
    const SlotGraph* graph_;
    LinkId edge_;
    End end_;
  };

  bool contains(LinkId edge) const { return static_cast<bool>(from(edge)); }
  Slot from(LinkId edge) const { return edges_.get(edge)[kFrom].slot; }
  Slot to(LinkId edge) const { return edges_.get(edge)[kTo].slot; }
  Edges out(Slot slot) const { return {*this, heads_.get(slot)[kFrom], kFrom}; }
  Edges in(Slot slot) const { return {*this, heads_.get(slot)[kTo], kTo}; }

  // Adds the edge, or moves it.
  void set(LinkId edge, Slot from, Slot to) {
    erase(edge);
    attach(edge, kFrom, from);
    attach(edge, kTo, to);
  }

  void erase(LinkId edge) {
    if (!contains(edge)) return;
    detach(edge, kFrom);
    detach(edge, kTo);
  }

 private:
  struct Attachment {
    Slot slot;
    LinkId previous, next;
  };

  void attach(LinkId edge, End end, Slot slot) {
    const LinkId next = std::exchange(heads_[slot][end], edge);
    edges_[edge][end] = {slot, {}, next};
    if (next) edges_[next][end].previous = edge;
  }

  void detach(LinkId edge, End end) {
    const auto [slot, previous, next] = std::exchange(edges_[edge][end], {});
    (previous ? edges_[previous][end].next : heads_[slot][end]) = next;
    if (next) edges_[next][end].previous = previous;
  }

  PagedTable<LinkId, std::array<Attachment, 2>> edges_;
  PagedTable<Slot, std::array<LinkId, 2>> heads_;
};

}  // namespace hlod
