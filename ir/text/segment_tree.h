#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/id.h"
#include "ir/text/segmenter.h"

namespace hlod {

using SegmentId = Id<struct SegmentTag>;

// The order and the lengths of a document's segments. It is a treap that stores only relative
// lengths, so an insertion shifts nothing and each operation takes logarithmic time.
class SegmentTree {
 public:
  using Length = Segmentation::Piece;

  // For an empty tree, in linear time. Piece i gets the id i.
  void build(std::span<const Length> pieces);
  SegmentId insert(Length length, SegmentId before);  // None means at the end.
  void erase(SegmentId id);

  Length total() const { return sum(root_); }
  Length length(SegmentId id) const { return nodes_[id.index].own; }
  Length start(SegmentId id) const;  // Of all that precedes it.

  // None only in an empty tree. The last segment also holds whatever lies past the end.
  SegmentId at_offset(size_t offset) const { return find(&Length::bytes, offset); }
  SegmentId at_line(size_t line) const { return find(&Length::line_ends, line); }
  SegmentId last() const { return outermost(root_, kRight); }
  SegmentId next(SegmentId id) const { return neighbour(id, kRight); }
  SegmentId previous(SegmentId id) const { return neighbour(id, kLeft); }

 private:
  enum Side : uint8_t { kLeft, kRight };
  struct Node {
    SegmentId parent, child[2];
    Length own, sum;
  };

  Node& node(SegmentId id) { return nodes_[id.index]; }
  const Node& node(SegmentId id) const { return nodes_[id.index]; }
  Length sum(SegmentId id) const { return id ? node(id).sum : Length{}; }
  Side side_of(SegmentId id) const;
  SegmentId outermost(SegmentId id, Side side) const;
  SegmentId neighbour(SegmentId id, Side side) const;
  SegmentId find(uint32_t Length::*measure, size_t target) const;
  void attach(SegmentId parent, Side side, SegmentId child);
  void rotate_up(SegmentId id);
  void resum(SegmentId id);

  std::vector<Node> nodes_;
  std::vector<SegmentId> free_;
  SegmentId root_;
};

}  // namespace hlod
