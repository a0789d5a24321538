#include "analysis/memory/scheduler.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "analysis/memory/list_scheduling.h"
#include "analysis/memory/peak_search.h"
#include "analysis/memory/planner.h"
#include "analysis/memory/schedule_graph.h"
#include "support/threads.h"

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
    find_finalists();
  }

  bool is_searched() const { return steps_ <= kMostStepsSearched; }

  // A computation with fewer finalists takes its best.
  Schedule finalist(size_t rank) const {
    Schedule schedule;
    for (size_t i = 0; i < graphs_.size(); ++i) {
      schedule[computation_of(graphs_[i])] =
          instructions(graphs_[i], finalists_[i][rank < finalists_[i].size() ? rank : 0].order);
    }
    return schedule;
  }

  FrugalSchedule judge() {
    // The graphs know nothing of packing, so the planner decides.
    result_.plan = plan(result_.schedule);
    result_.default_temporary_bytes = temporary_bytes(result_.plan);
    const Schedule own = result_.schedule;
    for (size_t rank = 0; rank < (is_searched() ? kFinalists : 1); ++rank) {
      Schedule schedule = finalist(rank);
      bool is_new = false;
      for (size_t i = 0; i < graphs_.size() && !is_new; ++i) {
        const ComputationId computation = computation_of(graphs_[i]);
        is_new = rank < finalists_[i].size() && schedule[computation] != own.get(computation);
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
  struct Candidate {
    NodeOrder order;
    int64_t peak = 0;
  };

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

  void find_finalists() {
    SideTable<ComputationId, int64_t> peaks;
    for (ScheduleGraph& graph : graphs_) {
      graph.set_callee_peaks(module_, peaks);
      finalists_.push_back(finalists_for(graph));
      peaks[computation_of(graph)] = finalists_.back().front().peak;
    }
  }

  // The best first, and of equals the graph's own order.
  std::vector<Candidate> finalists_for(const ScheduleGraph& graph) {
    constexpr WorkEstimate kOrderingANode(200);
    std::vector<Candidate> candidates(3);
    NodeOrder deepest;
    parallel_for(candidates.size(), kOrderingANode * graph.nodes.size(), [&](size_t i) {
      NodeOrder order(graph.nodes.size());
      std::iota(order.begin(), order.end(), 0);
      if (i == 1) order = free_eagerly(graph, deepest = depth_first(graph, Visit::kDeepest));
      if (i == 2) order = free_eagerly(graph, depth_first(graph, Visit::kHungriest));
      candidates[i] = rated(graph, std::move(order));
    });
    if (is_searched()) {
      candidates.push_back(rated(graph, free_eagerly(graph, depth_first(graph, Visit::kEarliest))));
      candidates.push_back(rated(graph, by_bytes_freed(graph, deepest)));
      candidates.push_back(rated(graph, deepest));
    }
    result_.work += candidates.size() * graph.nodes.size();
    keep_best(candidates);
    if (!is_searched()) return candidates;
    for (Candidate& candidate : candidates) {
      candidate = rated(graph, lower_peak(graph, std::move(candidate.order), result_.work));
    }
    keep_best(candidates);
    return candidates;
  }

  static Candidate rated(const ScheduleGraph& graph, NodeOrder order) {
    const int64_t peak = graph.peak(order);
    return {std::move(order), peak};
  }

  static void keep_best(std::vector<Candidate>& candidates) {
    std::ranges::stable_sort(candidates, {}, &Candidate::peak);
    std::vector<Candidate> best;
    for (Candidate& candidate : candidates) {
      if (best.size() < kFinalists &&
          std::ranges::count(best, candidate.order, &Candidate::order) == 0) {
        best.push_back(std::move(candidate));
      }
    }
    candidates = std::move(best);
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
  std::vector<std::vector<Candidate>> finalists_;  // For each graph.
  size_t steps_ = 0;
};

}  // namespace

FrugalSchedule frugal_schedule(const Analyses& analyses) { return Scheduler(analyses).judge(); }

ExecutablePlan plan_in_frugal_order(const Analyses& analyses) {
  std::optional<Scheduler> scheduler(analyses);
  if (scheduler->is_searched()) return scheduler->judge().plan;
  const Schedule schedule = scheduler->finalist(0);
  scheduler.reset();  // The trace can use the memory of its graphs.
  return assign_buffers(analyses, schedule);
}

}  // namespace hlod
