#include "analysis/memory/peak_search.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "analysis/memory/list_scheduling.h"
#include "analysis/memory/min_cut.h"

namespace hlod {
namespace {

// How often the search may visit each node and edge.
constexpr int64_t kSweeps = 200;
// Rounds in a row that may fail to lower the peak, since several steps can share it.
constexpr int kMostIdleRounds = 16;

// Moves nodes across one step, all in one direction.
class Crossing {
 public:
  enum Direction : uint8_t { kLater, kEarlier };

  Crossing(const ScheduleGraph& graph, const NodeOrder& order, uint32_t step, Direction direction)
      : graph_(graph), order_(order), step_(step), direction_(direction), places_(order.size()) {
    for (uint32_t place = 0; place < order.size(); ++place) places_[order[place]] = place;
  }

  // Chooses the fewest nodes that leave least alive at the step. Returns whether there are any.
  bool choose(int64_t& budget) {
    // The source stands for the side that the chosen nodes join, so that side is the minimal one.
    MinCut cut;
    const std::vector<uint32_t> ends = network_nodes(cut);
    const auto connect = [&](uint32_t before, uint32_t after, int64_t cost) {
      direction_ == kEarlier ? cut.add_edge(before, after, cost)
                             : cut.add_edge(after, before, cost);
    };
    for (uint32_t node = 0; node < ends.size(); ++node) {
      for (const uint32_t later : graph_.nodes[node].successors) {
        connect(ends[later], ends[node], MinCut::kUncuttable);
      }
    }
    for (const ScheduleGraph::Array& array : graph_.arrays) {
      ScheduleGraph::Numbers readers = readers_in_network(array, ends);
      if (readers.size() == 1) connect(ends[array.definer], readers.front(), array.bytes);
      if (readers.size() <= 1) continue;
      // It costs its bytes once, however many of its readers come after the step.
      const uint32_t any_reader = cut.add_node();
      connect(ends[array.definer], any_reader, array.bytes);
      for (const uint32_t reader : readers) connect(any_reader, reader, MinCut::kUncuttable);
    }
    const std::optional<std::vector<bool>> joins = cut.solve(budget);
    if (!joins) return false;
    for (const uint32_t end : ends) moves_.push_back(end > MinCut::kSink && (*joins)[end]);
    return std::ranges::count(moves_, true) > 0;
  }

  // With the chosen nodes next to the step, or as far beyond it as they are of use.
  NodeOrder moved(bool far) const {
    // Each goes ahead of the node that now has that place.
    std::vector<uint32_t> targets = places_;
    const uint32_t size = order_.size();
    for (uint32_t i = 0; i < size; ++i) {
      const uint32_t node = order_[direction_ == kLater ? size - 1 - i : i];
      if (!moves_[node]) continue;
      if (direction_ == kLater) {
        targets[node] = far ? size : step_ + 1;
        for (const uint32_t later : graph_.nodes[node].successors) {
          targets[node] = std::min(targets[node], targets[later]);
        }
      } else {
        targets[node] = far ? 0 : step_;
        for (const uint32_t earlier : graph_.nodes[node].predecessors) {
          targets[node] = std::max(targets[node], targets[earlier] + (moves_[earlier] ? 0 : 1));
        }
      }
    }
    NodeOrder order = order_;
    std::ranges::stable_sort(
        order, {}, [&](uint32_t node) { return 2 * targets[node] + (moves_[node] ? 0 : 1); });
    return order;
  }

 private:
  uint32_t before_end() const { return direction_ == kEarlier ? MinCut::kSource : MinCut::kSink; }
  uint32_t after_end() const { return direction_ == kEarlier ? MinCut::kSink : MinCut::kSource; }

  // A node that cannot cross is merged with the terminal of its side. The step counts as after.
  std::vector<uint32_t> network_nodes(MinCut& cut) const {
    std::vector<uint32_t> ends(order_.size());
    std::vector<bool> is_held_by_step(order_.size());
    is_held_by_step[order_[step_]] = true;
    for (uint32_t i = 0; i < order_.size(); ++i) {
      const uint32_t place = direction_ == kLater ? order_.size() - 1 - i : i;
      const uint32_t node = order_[place];
      const bool is_on_moving_side = direction_ == kLater ? place < step_ : place > step_;
      const bool can_cross = is_on_moving_side && !is_held_by_step[node];
      ends[node] = can_cross ? cut.add_node() : place < step_ ? before_end() : after_end();
      if (!is_held_by_step[node]) continue;
      const ScheduleGraph::Node& edges = graph_.nodes[node];
      for (const uint32_t other : direction_ == kLater ? edges.predecessors : edges.successors) {
        is_held_by_step[other] = true;
      }
    }
    return ends;
  }

  // Those that could keep it alive at the step. None if no move changes that.
  ScheduleGraph::Numbers readers_in_network(const ScheduleGraph::Array& array,
                                            const std::vector<uint32_t>& ends) const {
    ScheduleGraph::Numbers readers;
    if (ends[array.definer] == after_end()) return readers;
    const ScheduleGraph::Node& at_step = graph_.nodes[order_[step_]];
    const auto is_reused = [&](uint32_t reader) {
      return reader == order_[step_] && at_step.callee_bytes == 0 && at_step.reusable.size() == 1 &&
             &graph_.arrays[at_step.reusable.front()] == &array;
    };
    bool is_read_after = array.is_result;
    for (const uint32_t reader : array.readers) {
      if (ends[reader] == before_end() || is_reused(reader)) continue;
      is_read_after = is_read_after || ends[reader] == after_end();
      readers.push_back(ends[reader]);
    }
    if (is_read_after) readers = {after_end()};
    if (is_read_after && ends[array.definer] == before_end()) readers.clear();
    return readers;
  }

  const ScheduleGraph& graph_;
  const NodeOrder& order_;
  const uint32_t step_;
  const Direction direction_;
  std::vector<uint32_t> places_;
  std::vector<bool> moves_;
};

struct RatedOrder {
  RatedOrder(const ScheduleGraph& graph, NodeOrder nodes) : order(std::move(nodes)) {
    const std::vector<int64_t> live = graph.live_bytes(order);
    step = std::ranges::max_element(live) - live.begin();
    peak = live[step];
    for (const int64_t bytes : live) {
      const double share = static_cast<double>(bytes) / static_cast<double>(peak + 1);
      const double square = share * share;
      pressure += square * square * square * square;
    }
  }
  bool operator<(const RatedOrder& other) const {
    return std::tie(peak, pressure) < std::tie(other.peak, other.pressure);
  }

  NodeOrder order;
  uint32_t step = 0;
  int64_t peak = 0;
  double pressure = 0;  // Roughly, how many steps come near the peak.
};

}  // namespace

NodeOrder lower_peak(const ScheduleGraph& graph, NodeOrder order, uint64_t& work) {
  int64_t size = 0;
  for (const ScheduleGraph::Node& node : graph.nodes) {
    size += 1 + std::ssize(node.successors) + std::ssize(node.reads);
  }
  int64_t budget = kSweeps * size;
  RatedOrder best(graph, std::move(order));
  // The walk may go uphill, since relieving one step often loads its neighbour.
  RatedOrder current = best;
  for (int idle = 0; idle < kMostIdleRounds && budget > 0; ++idle) {
    std::optional<RatedOrder> next;
    const auto consider = [&](NodeOrder candidate) {
      budget -= size;
      RatedOrder rated(graph, std::move(candidate));
      if (!next || rated < *next) next = std::move(rated);
    };
    for (const Crossing::Direction direction : {Crossing::kLater, Crossing::kEarlier}) {
      Crossing crossing(graph, current.order, current.step, direction);
      budget -= size;
      if (!crossing.choose(budget)) continue;
      for (const bool far : {false, true}) consider(crossing.moved(far));
    }
    if (!next) break;
    consider(free_eagerly(graph, next->order));
    current = std::move(*next);
    if (current.peak < best.peak) idle = 0;
    if (current < best) best = current;
  }
  work += kSweeps * size - budget;
  return std::move(best.order);
}

}  // namespace hlod
