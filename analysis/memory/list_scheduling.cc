#include "analysis/memory/list_scheduling.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "analysis/memory/plan.h"
#include "support/check.h"

namespace hlod {
namespace {

std::vector<int64_t> visit_priorities(const ScheduleGraph& graph, Visit visit) {
  std::vector<int64_t> keys(graph.nodes.size());
  for (uint32_t i = 0; i < keys.size() && visit != Visit::kEarliest; ++i) {
    const ScheduleGraph::Node& node = graph.nodes[i];
    if (visit == Visit::kDeepest) {
      for (const uint32_t other : node.predecessors) keys[i] = std::max(keys[i], keys[other]);
      keys[i] += node.reads.empty() && node.defines.empty() ? 0 : 1;
      continue;
    }
    // As if the graph were a tree: each operand is kept while the next ones are computed.
    ScheduleGraph::Numbers operands = node.predecessors;
    std::ranges::sort(operands, std::greater(), [&](uint32_t other) { return keys[other]; });
    int64_t kept = 0, most = 0;
    for (const uint32_t other : operands) {
      kept = add_bytes(kept, graph.nodes[other].defined_bytes);
      most = std::max(most, add_bytes(kept, keys[other]));
    }
    keys[i] = std::max(most - node.defined_bytes, add_bytes(kept, node.callee_bytes));
  }
  return keys;
}

// Takes the ready node with the lowest `cost(node, net bytes)`, and of those the earliest. One
// whose cost is none goes after all that have one.
NodeOrder list_schedule(const ScheduleGraph& graph, const NodeOrder& preferred, auto cost) {
  struct State {
    uint32_t place = 0, waits_for = 0;
    int64_t net_bytes = 0;
    bool is_done = false;
  };
  std::vector<State> states(graph.nodes.size());
  for (uint32_t place = 0; place < preferred.size(); ++place) {
    const ScheduleGraph::Node& node = graph.nodes[preferred[place]];
    states[preferred[place]] = {place, static_cast<uint32_t>(node.predecessors.size()),
                                node.defined_bytes};
  }
  using Candidate = std::pair<int64_t, uint32_t>;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> ready;
  // A node's cost only falls, so an outdated entry comes up after it has run.
  const auto offer = [&](uint32_t node) {
    const State& state = states[node];
    if (state.waits_for > 0) return;
    const std::optional<int64_t> price = cost(graph.nodes[node], state.net_bytes);
    if (price) ready.emplace(*price, state.place);
  };
  const auto credit_last_reader = [&](const ScheduleGraph::Array& array) {
    for (const uint32_t reader : array.readers) {
      if (array.is_result || states[reader].is_done) continue;
      states[reader].net_bytes -= array.bytes;
      offer(reader);
    }
  };
  std::vector<uint32_t> readers_left;
  readers_left.reserve(graph.arrays.size());
  for (const ScheduleGraph::Array& array : graph.arrays) {
    readers_left.push_back(array.readers.size());
    if (array.readers.size() == 1) credit_last_reader(array);
    if (array.readers.empty() && !array.is_result) states[array.definer].net_bytes -= array.bytes;
  }
  for (uint32_t node = 0; node < states.size(); ++node) offer(node);

  NodeOrder order;
  order.reserve(preferred.size());
  // The earliest that has not run is always ready, so those without a cost need no queue.
  for (uint32_t earliest = 0; order.size() < preferred.size();) {
    const uint32_t node = preferred[ready.empty() ? earliest++ : ready.top().second];
    if (!ready.empty()) ready.pop();
    if (std::exchange(states[node].is_done, true)) continue;
    HLOD_DCHECK(states[node].waits_for == 0);
    order.push_back(node);
    for (const uint32_t array : graph.nodes[node].reads) {
      if (--readers_left[array] == 1) credit_last_reader(graph.arrays[array]);
    }
    for (const uint32_t later : graph.nodes[node].successors) {
      --states[later].waits_for;
      offer(later);
    }
  }
  return order;
}

}  // namespace

NodeOrder depth_first(const ScheduleGraph& graph, Visit visit) {
  const std::vector<int64_t> keys = visit_priorities(graph, visit);
  std::vector<std::pair<uint32_t, bool>> stack;  // With whether its predecessors have been pushed.
  std::vector<bool> is_visited(keys.size());
  const auto push = [&](const auto& nodes) {
    const ptrdiff_t first = std::ssize(stack);
    for (const uint32_t node : nodes) {
      if (is_visited[node]) continue;
      __builtin_prefetch(&graph.nodes[node]);
      stack.emplace_back(node, false);
    }
    if (std::ssize(stack) - first < 2) return;
    std::ranges::sort(stack.begin() + first, stack.end(), {}, [&](const auto& entry) {
      return std::pair(keys[entry.first], -int64_t{entry.first});
    });
  };
  NodeOrder last_nodes;
  for (uint32_t node = 0; node < keys.size(); ++node) {
    if (graph.nodes[node].successors.empty()) last_nodes.push_back(node);
  }
  push(last_nodes);

  NodeOrder order;
  order.reserve(keys.size());
  while (!stack.empty()) {
    const auto [node, is_expanded] = stack.back();
    stack.pop_back();
    if (is_expanded) {
      order.push_back(node);
    } else if (!is_visited[node]) {
      is_visited[node] = true;
      stack.emplace_back(node, true);
      push(graph.nodes[node].predecessors);
    }
  }
  return order;
}

NodeOrder free_eagerly(const ScheduleGraph& graph, const NodeOrder& order) {
  return list_schedule(graph, order, [](const ScheduleGraph::Node& node, int64_t net_bytes) {
    const bool is_free = net_bytes <= 0 && node.callee_bytes <= node.defined_bytes;
    return is_free ? std::optional<int64_t>(0) : std::nullopt;
  });
}

NodeOrder by_bytes_freed(const ScheduleGraph& graph, const NodeOrder& order) {
  return list_schedule(graph, order,
                       [](const ScheduleGraph::Node&, int64_t net_bytes) { return net_bytes; });
}

}  // namespace hlod
