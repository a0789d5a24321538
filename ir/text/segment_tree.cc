#include "ir/text/segment_tree.h"

namespace hlod {
namespace {

using Length = SegmentTree::Length;

Length operator+(Length a, Length b) { return {a.bytes + b.bytes, a.line_ends + b.line_ends}; }

// Scrambles the id, which serves as well as a stored random number.
uint64_t priority(SegmentId id) {
  const uint64_t mixed = (uint64_t{id.index} + 1) * 0x9E3779B97F4A7C15;
  return (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93;
}

}  // namespace

void SegmentTree::build(std::span<const Length> pieces) {
  nodes_.reserve(pieces.size() + pieces.size() / 8);
  std::vector<SegmentId> spine;  // From the root down to the last node.
  const auto finish_last = [&] {
    const SegmentId finished = spine.back();
    spine.pop_back();
    resum(finished);
    return finished;
  };
  for (const Length& piece : pieces) {
    const SegmentId id{static_cast<uint32_t>(nodes_.size())};
    nodes_.push_back({.own = piece});
    SegmentId below;
    while (!spine.empty() && priority(spine.back()) < priority(id)) below = finish_last();
    attach(id, kLeft, below);
    attach(spine.empty() ? SegmentId{} : spine.back(), kRight, id);
    spine.push_back(id);
  }
  while (!spine.empty()) finish_last();
}

SegmentId SegmentTree::insert(Length length, SegmentId before) {
  if (free_.empty()) {
    free_.push_back({static_cast<uint32_t>(nodes_.size())});
    nodes_.emplace_back();
  }
  const SegmentId id = free_.back();
  free_.pop_back();
  node(id) = {.own = length};
  if (before && !node(before).child[kLeft]) {
    attach(before, kLeft, id);
  } else {
    attach(before ? previous(before) : last(), kRight, id);
  }
  for (SegmentId up = id; up; up = node(up).parent) resum(up);
  while (node(id).parent && priority(node(id).parent) < priority(id)) rotate_up(id);
  return id;
}

void SegmentTree::erase(SegmentId id) {
  const auto& [left, right] = node(id).child;
  while (left && right) rotate_up(priority(left) > priority(right) ? left : right);
  const SegmentId parent = node(id).parent;
  attach(parent, side_of(id), left ? left : right);
  for (SegmentId up = parent; up; up = node(up).parent) resum(up);
  free_.push_back(id);
}

Length SegmentTree::start(SegmentId id) const {
  Length before = sum(node(id).child[kLeft]);
  for (; node(id).parent; id = node(id).parent) {
    const Node& parent = node(node(id).parent);
    if (parent.child[kRight] == id) before = before + sum(parent.child[kLeft]) + parent.own;
  }
  return before;
}

SegmentTree::Side SegmentTree::side_of(SegmentId id) const {
  return node(id).parent && node(node(id).parent).child[kRight] == id ? kRight : kLeft;
}

SegmentId SegmentTree::outermost(SegmentId id, Side side) const {
  while (id && node(id).child[side]) id = node(id).child[side];
  return id;
}

SegmentId SegmentTree::neighbour(SegmentId id, Side side) const {
  if (const SegmentId child = node(id).child[side]) {
    return outermost(child, side == kLeft ? kRight : kLeft);
  }
  while (node(id).parent && side_of(id) == side) id = node(id).parent;
  return node(id).parent;
}

SegmentId SegmentTree::find(uint32_t Length::*measure, size_t target) const {
  if (target >= total().*measure) return last();
  for (SegmentId id = root_;;) {
    const size_t left = sum(node(id).child[kLeft]).*measure;
    const size_t through = left + node(id).own.*measure;
    if (target >= left && target < through) return id;
    id = node(id).child[target < left ? kLeft : kRight];
    if (target >= through) target -= through;
  }
}

void SegmentTree::attach(SegmentId parent, Side side, SegmentId child) {
  (parent ? node(parent).child[side] : root_) = child;
  if (child) node(child).parent = parent;
}

void SegmentTree::rotate_up(SegmentId id) {
  const SegmentId parent = node(id).parent;
  const Side side = side_of(id);
  const Side other = side == kLeft ? kRight : kLeft;
  attach(node(parent).parent, side_of(parent), id);
  attach(parent, side, node(id).child[other]);
  attach(id, other, parent);
  resum(parent);
  resum(id);
}

void SegmentTree::resum(SegmentId id) {
  Node& n = node(id);
  n.sum = sum(n.child[kLeft]) + n.own + sum(n.child[kRight]);
}

}  // namespace hlod
