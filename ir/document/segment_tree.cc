#include "ir/document/segment_tree.h"

#include <algorithm>

namespace hlod {
namespace {

using Length = SegmentTree::Length;

void operator+=(Length& a, Length b) { a = {a.bytes + b.bytes, a.line_ends + b.line_ends}; }
Length operator-(Length a) { return {-a.bytes, -a.line_ends}; }

}  // namespace

int SegmentTree::Node::place_of(uint32_t index) const {
  int place = size - 1;
  while (children[place].index != index) --place;
  return place;
}

Length SegmentTree::Node::length_before(int place) const {
  Length sum;
  for (int i = 0; i < place; ++i) sum += children[i].length;
  return sum;
}

SegmentId SegmentTree::insert(Length length, SegmentId before) {
  const SegmentId id = segment_ids_.allocate();
  NodeId leaf = before ? leaves_.get(before) : root_;
  while (!nodes_[leaf].is_leaf) leaf = {nodes_[leaf].children[nodes_[leaf].size - 1].index};
  put(leaf, before ? nodes_[leaf].place_of(before.index) : nodes_[leaf].size, {id.index, length});
  return id;
}

void SegmentTree::append(std::span<const Length> lengths) {
  for (auto length = lengths.begin(); length != lengths.end();) {
    const NodeId id = leaves_.get(insert(*length++, {}));
    Length added;
    for (Node& leaf = nodes_[id]; leaf.size < kWidth && length != lengths.end(); ++length) {
      const SegmentId segment = segment_ids_.allocate();
      leaf.children[leaf.size++] = {segment.index, *length};
      leaves_[segment] = id;
      added += *length;
    }
    add_above(id, added);
  }
}

void SegmentTree::erase(SegmentId id) {
  segment_ids_.release(id);
  uint32_t index = id.index;
  for (NodeId holder = leaves_.get(id);; holder = nodes_[holder].parent) {
    Node& node = nodes_[holder];
    Child* const child = &node.children[node.place_of(index)];
    add_above(holder, -child->length);
    std::copy(child + 1, node.children.data() + node.size--, child);
    if (node.size > 0) return;
    if (holder == root_) break;
    node_ids_.release(holder);
    index = holder.index;
  }
  nodes_[root_].is_leaf = true;
}

SegmentTree::NodeId SegmentTree::new_node(bool is_leaf) {
  const NodeId id = node_ids_.allocate();
  nodes_[id] = {.is_leaf = is_leaf};
  return id;
}

void SegmentTree::put(NodeId id, int place, Child child) {
  if (nodes_[id].size == kWidth) {
    // Appending leaves the node full, so that a document which was just read wastes no room.
    const int kept = place == kWidth ? kWidth - 1 : kWidth / 2;
    const NodeId sibling = split(id, kept);
    if (place > kept) return put(sibling, place - kept, child);
  }
  Node& node = nodes_[id];
  Child* const first = node.children.data();
  std::copy_backward(first + place, first + node.size, first + node.size + 1);
  ++node.size;
  first[place] = child;
  adopt(id, child.index);
  add_above(id, child.length);
}

// Moves the children from `place` on to a new sibling.
SegmentTree::NodeId SegmentTree::split(NodeId id, int place) {
  Node& node = nodes_[id];
  if (id == root_) {
    root_ = new_node(false);
    nodes_[root_].children[nodes_[root_].size++] = {id.index, total_};
    node.parent = root_;
  }
  const NodeId sibling_id = new_node(node.is_leaf);
  Node& sibling = nodes_[sibling_id];
  for (int i = place; i < node.size; ++i) {
    sibling.children[sibling.size++] = node.children[i];
    adopt(sibling_id, node.children[i].index);
  }
  node.size = place;
  const Length moved = sibling.length_before(sibling.size);
  add_above(id, -moved);
  put(node.parent, nodes_[node.parent].place_of(id.index) + 1, {sibling_id.index, moved});
  return sibling_id;
}

void SegmentTree::adopt(NodeId id, uint32_t index) {
  (nodes_[id].is_leaf ? leaves_[{index}] : nodes_[{index}].parent) = id;
}

void SegmentTree::add_above(NodeId id, Length length) {
  for (NodeId above; (above = nodes_[id].parent); id = above) {
    Node& parent = nodes_[above];
    parent.children[parent.place_of(id.index)].length += length;
  }
  total_ += length;
}

Length SegmentTree::start(SegmentId id) const {
  Length before;
  uint32_t index = id.index;
  for (NodeId holder = leaves_.get(id); holder; holder = nodes_.get(holder).parent) {
    const Node& node = nodes_.get(holder);
    before += node.length_before(node.place_of(std::exchange(index, holder.index)));
  }
  return before;
}

SegmentId SegmentTree::last() const {
  const int size = nodes_.get(root_).size;
  return size > 0 ? outermost(root_, size - 1, -1) : SegmentId{};
}

// The first segment that one meets under a child, going in that direction.
SegmentId SegmentTree::outermost(NodeId id, int place, int direction) const {
  const Node* node = &nodes_.get(id);
  while (!node->is_leaf) {
    node = &nodes_.get({node->children[place].index});
    place = direction > 0 ? 0 : node->size - 1;
  }
  return {node->children[place].index};
}

SegmentId SegmentTree::neighbour(SegmentId id, int direction) const {
  uint32_t index = id.index;
  for (NodeId holder = leaves_.get(id); holder; holder = nodes_.get(holder).parent) {
    const Node& node = nodes_.get(holder);
    const int place = node.place_of(std::exchange(index, holder.index)) + direction;
    if (place >= 0 && place < node.size) return outermost(holder, place, direction);
  }
  return {};
}

SegmentId SegmentTree::find(uint32_t Length::*measure, size_t target) const {
  if (target >= total_.*measure) return last();
  for (const Node* node = &nodes_.get(root_);;) {
    const Child* child = node->children.data();
    for (; target >= child->length.*measure; ++child) target -= child->length.*measure;
    if (node->is_leaf) return {child->index};
    node = &nodes_.get({child->index});
  }
}

}  // namespace hlod
