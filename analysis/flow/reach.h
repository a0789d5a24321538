#pragma once

#include <absl/container/flat_hash_set.h>

#include <vector>

namespace hlod {

// Calls `visit(node, add)` once for `start`, and once for each node that a visit passes to `add`.
// Returns them all.
template <typename Node, typename Visit>
std::vector<Node> reach(Node start, Visit visit) {
  std::vector<Node> nodes{start};
  absl::flat_hash_set<Node> seen;
  const auto add = [&](Node node) {
    if (node != start && seen.insert(node).second) nodes.push_back(node);
  };
  for (size_t i = 0; i < nodes.size(); ++i) visit(Node{nodes[i]}, add);
  return nodes;
}

}  // namespace hlod
