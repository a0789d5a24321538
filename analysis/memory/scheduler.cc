#include "analysis/memory/scheduler.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "analysis/memory/list_scheduling.h"
#include "analysis/memory/peak_search.h"
#include "analysis/memory/planner.h"
#include "analysis/memory/schedule_graph.h"

namespace hlod {
namespace {

// A module with more steps gets no local search, and the planner judges only the best candidate.
constexpr size_t kMostStepsSearched = 20'000;
// How many candidates for each computation the local search starts from, and the planner judges.
constexpr size_t kFinalists = 3;

class Scheduler {
 public:
  explicit Scheduler(const Analyses& analyses)
      : analyses_(analyses),
        module_(analyses.module()),
        result_{default_schedule(analyses)},
        graphs_(schedule_graphs(analyses, result_.schedule)) {
    for (const ScheduleGraph& graph : graphs_) steps_ += graph.nodes.size();
  }

  FrugalSchedule run() {
    SideTable<ComputationId, int64_t> peaks;
    std::vector<std::vector<NodeOrder>> finalists;
    for (ScheduleGraph& graph : graphs_) {
      graph.set_callee_peaks(module_, peaks);
      finalists.push_back(finalists_for(graph));
      peaks[computation_of(graph)] = graph.peak(finalists.back().front());
    }

    // The graphs know nothing of packing, so the planner decides.
    result_.plan = plan(result_.schedule);
    result_.default_temporary_bytes = temporary_bytes(result_.plan);
    const Schedule own = result_.schedule;
    for (size_t rank = 0; rank < (is_searched() ? kFinalists : 1); ++rank) {
      Schedule schedule;
      bool is_new = false;
      for (size_t i = 0; i < graphs_.size(); ++i) {
        const ComputationId computation = computation_of(graphs_[i]);
        const bool has_rank = rank < finalists[i].size();
        schedule[computation] = instructions(graphs_[i], finalists[i][has_rank ? rank : 0]);
        is_new = is_new || (has_rank && schedule[computation] != own.get(computation));
      }
      if (!is_new) continue;
      ExecutablePlan other = plan(schedule);
      if (temporary_bytes(other) >= temporary_bytes(result_.plan)) continue;
      result_.plan = std::move(other);
      result_.schedule = std::move(schedule);
    }
    return std::move(result_);
  }

 private:
  bool is_searched() const { return steps_ <= kMostStepsSearched; }
  ComputationId computation_of(const ScheduleGraph& graph) const {
    return module_.parent(graph.nodes.front().instruction);
  }

  ExecutablePlan plan(const Schedule& schedule) {
    result_.work += steps_;
    return plan_execution(analyses_, schedule);
  }

  static int64_t temporary_bytes(const ExecutablePlan& plan) {
    return totals_of(plan.plan).temporary_bytes;
  }

  // The best first, and of equals the graph's own order.
  std::vector<NodeOrder> finalists_for(const ScheduleGraph& graph) {
    NodeOrder own(graph.nodes.size());
    std::iota(own.begin(), own.end(), 0);
    const NodeOrder deepest = depth_first(graph, Visit::kDeepest);
    std::vector<NodeOrder> orders{own, free_eagerly(graph, deepest),
                                  free_eagerly(graph, depth_first(graph, Visit::kHungriest))};
    if (is_searched()) {
      orders.push_back(free_eagerly(graph, depth_first(graph, Visit::kEarliest)));
      orders.push_back(by_bytes_freed(graph, deepest));
      orders.push_back(deepest);
    }
    result_.work += orders.size() * graph.nodes.size();
    keep_best(graph, orders);
    if (!is_searched()) return orders;
    for (NodeOrder& order : orders) order = lower_peak(graph, std::move(order), result_.work);
    keep_best(graph, orders);
    return orders;
  }

  static void keep_best(const ScheduleGraph& graph, std::vector<NodeOrder>& orders) {
    std::vector<std::pair<int64_t, size_t>> ranking;
    for (size_t i = 0; i < orders.size(); ++i) ranking.emplace_back(graph.peak(orders[i]), i);
    std::ranges::sort(ranking);
    std::vector<NodeOrder> best;
    for (const auto& [peak, i] : ranking) {
      if (best.size() < kFinalists && std::ranges::count(best, orders[i]) == 0) {
        best.push_back(std::move(orders[i]));
      }
    }
    orders = std::move(best);
  }

  // Parameters go first, since their buffers are taken from the start wherever they stand.
  std::vector<InstructionId> instructions(const ScheduleGraph& graph, NodeOrder order) const {
    const bool is_own = std::ranges::is_sorted(order);
    std::stable_partition(order.begin(), order.end(), [&](uint32_t number) {
      const ScheduleGraph::Node& node = graph.nodes[number];
      return !is_own && node.predecessors.empty() &&
             module_[node.instruction].opcode == Opcode::kParameter;
    });
    std::vector<InstructionId> ids;
    ids.reserve(order.size());
    for (const uint32_t node : order) ids.push_back(graph.nodes[node].instruction);
    return ids;
  }

  const Analyses& analyses_;
  const Module& module_;
  FrugalSchedule result_;
  std::vector<ScheduleGraph> graphs_;
  size_t steps_ = 0;
};

}  // namespace

FrugalSchedule frugal_schedule(const Analyses& analyses) { return Scheduler(analyses).run(); }

}  // namespace hlod
