#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace hlod {

// A minimum cut between two nodes of a directed graph, by Dinic's algorithm.
class MinCut {
 public:
  static constexpr uint32_t kSource = 0, kSink = 1;
  static constexpr int64_t kUncuttable = INT64_MAX / 2;

  uint32_t add_node();
  void add_edge(uint32_t from, uint32_t to, int64_t capacity);

  // By node, whether it is on the source's side, which is as small as a minimum cut allows. None
  // if that takes more than `budget` visits of an edge, which it counts down.
  std::optional<std::vector<bool>> solve(int64_t& budget);

 private:
  static constexpr uint32_t kNone = UINT32_MAX;
  // Edge i and edge i ^ 1 are each other's reverse.
  struct Edge {
    uint32_t to = 0, next = kNone;
    int64_t capacity = 0;
  };

  void find_levels(int64_t& budget);
  void saturate_shortest_paths(int64_t& budget);

  std::vector<uint32_t> first_edges_{kNone, kNone};
  std::vector<Edge> edges_;
  std::vector<uint32_t> levels_;
};

}  // namespace hlod
