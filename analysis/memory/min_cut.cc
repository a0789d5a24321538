#include "analysis/memory/min_cut.h"

#include <algorithm>
#include <utility>

namespace hlod {

uint32_t MinCut::add_node() {
  first_edges_.push_back(kNone);
  return first_edges_.size() - 1;
}

void MinCut::add_edge(uint32_t from, uint32_t to, int64_t capacity) {
  if (from == to || from == kSink || to == kSource) return;
  edges_.push_back({to, std::exchange(first_edges_[from], edges_.size()), capacity});
  edges_.push_back({from, std::exchange(first_edges_[to], edges_.size()), 0});
}

std::optional<std::vector<bool>> MinCut::solve(int64_t& budget) {
  for (find_levels(budget); levels_[kSink] != kNone; find_levels(budget)) {
    saturate_shortest_paths(budget);
    if (budget < 0) return std::nullopt;
  }
  std::vector<bool> is_reached;
  is_reached.reserve(levels_.size());
  for (const uint32_t level : levels_) is_reached.push_back(level != kNone);
  return is_reached;
}

void MinCut::find_levels(int64_t& budget) {
  levels_.assign(first_edges_.size(), kNone);
  levels_[kSource] = 0;
  std::vector<uint32_t> queue{kSource};
  for (size_t i = 0; i < queue.size() && levels_[kSink] == kNone; ++i) {
    for (uint32_t e = first_edges_[queue[i]]; e != kNone; e = edges_[e].next, --budget) {
      const Edge& edge = edges_[e];
      if (edge.capacity == 0 || levels_[edge.to] != kNone) continue;
      levels_[edge.to] = levels_[queue[i]] + 1;
      queue.push_back(edge.to);
    }
  }
}

void MinCut::saturate_shortest_paths(int64_t& budget) {
  std::vector<uint32_t> untried = first_edges_, path;
  const auto capacity = [&](uint32_t e) { return edges_[e].capacity; };
  while (--budget >= 0) {
    const uint32_t node = path.empty() ? kSource : edges_[path.back()].to;
    uint32_t& e = untried[node];
    if (node == kSink) {
      const auto narrowest = std::ranges::min_element(path, {}, capacity);
      const int64_t flow = capacity(*narrowest);
      for (const uint32_t step : path) {
        edges_[step].capacity -= flow;
        edges_[step ^ 1].capacity += flow;
      }
      budget -= std::ssize(path);
      path.erase(narrowest, path.end());
    } else if (e == kNone) {
      if (path.empty()) return;
      levels_[node] = kNone;  // A dead end.
      path.pop_back();
    } else if (capacity(e) > 0 && levels_[edges_[e].to] == levels_[node] + 1) {
      path.push_back(e);
    } else {
      e = edges_[e].next;
    }
  }
}

}  // namespace hlod
