#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "ir/core/ids.h"
#include "ir/document/segmenter.h"
#include "support/paged_table.h"

namespace hlod {

using SegmentId = Id<struct SegmentTag>;

// The order and the lengths of a document's segments. It is a B-tree that stores only relative
// lengths, so an insertion shifts nothing, and a million segments are four levels deep.
// Nodes are split when full and dropped when empty, but never merged.
class SegmentTree {
 public:
  using Length = Segmenter::Piece;

  SegmentTree() : root_(new_node(true)) {}

  SegmentId insert(Length length, SegmentId before);  // None means at the end.
  void erase(SegmentId id);
  // Quicker than one by one. While none has been erased, the nth segment gets the id n.
  void append(std::span<const Length> lengths);

  Length total() const { return total_; }
  Length start(SegmentId id) const;  // Of all that precedes it.

  // None only in an empty tree. The last segment also holds whatever lies past the end.
  SegmentId at_offset(size_t offset) const { return find(&Length::bytes, offset); }
  SegmentId at_line(size_t line) const { return find(&Length::line_ends, line); }
  SegmentId last() const;
  SegmentId next(SegmentId id) const { return neighbour(id, +1); }
  SegmentId previous(SegmentId id) const { return neighbour(id, -1); }

 private:
  using NodeId = Id<struct SegmentNodeTag>;
  static constexpr int kWidth = 32;

  struct Child {
    uint32_t index = 0;  // Of a segment in a leaf, and of a node elsewhere.
    Length length;
  };
  struct Node {
    NodeId parent;
    int size = 0;
    bool is_leaf = false;
    std::array<Child, kWidth> children;

    int place_of(uint32_t index) const;
    Length length_before(int place) const;
  };

  NodeId new_node(bool is_leaf);
  void put(NodeId id, int place, Child child);
  NodeId split(NodeId id, int place);
  void adopt(NodeId id, uint32_t index);
  void add_above(NodeId id, Length length);
  SegmentId outermost(NodeId id, int place, int direction) const;
  SegmentId neighbour(SegmentId id, int direction) const;
  SegmentId find(uint32_t Length::*measure, size_t target) const;

  PagedTable<NodeId, Node> nodes_;
  PagedTable<SegmentId, NodeId> leaves_;
  IdPool<NodeId> node_ids_;
  IdPool<SegmentId> segment_ids_;
  NodeId root_;
  Length total_;
};

}  // namespace hlod
