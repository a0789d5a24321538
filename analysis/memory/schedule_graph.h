// One computation as a scheduler sees it: what must precede what, and which arrays each step
// makes and needs. It is a quick stand-in for the planner, and knows nothing of packing.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/flow/analyses.h"
#include "analysis/memory/order.h"
#include "support/small_list.h"

namespace hlod {

// Numbers of a graph's nodes.
using NodeOrder = std::vector<uint32_t>;

struct ScheduleGraph {
  using Numbers = SmallList<uint32_t, 4>;
  struct Node {
    InstructionId instruction;
    Numbers predecessors, successors;
    Numbers defines, reads;  // Arrays, without repeats.
    Numbers reusable;  // Those of `reads` whose buffers it can take, if it is their last reader.
    int64_t defined_bytes = 0;
    int64_t callee_bytes = 0;  // What its callees need beyond its operands.
  };
  // Only those that take room among the temporaries.
  struct Array {
    int64_t bytes = 0;
    uint32_t definer = 0;
    Numbers readers;
    bool is_result = false;  // It lives to the end.
  };

  // Numbered in the order from which the graph was made, so edges lead to higher numbers.
  std::vector<Node> nodes;
  std::vector<Array> arrays;

  // The bytes that are alive during each step.
  std::vector<int64_t> live_bytes(const NodeOrder& order) const;
  int64_t peak(const NodeOrder& order) const;
  // Counts the callees' peaks in their callers.
  void set_callee_peaks(const Module& module, const SideTable<ComputationId, int64_t>& peaks);
};

// One for each computation of the schedule, callees first. Any order that follows their edges keeps
// the schedule's order of side effects, collectives and asynchronous operations, and of the
// accesses to each buffer.
std::vector<ScheduleGraph> schedule_graphs(const Analyses& analyses, const Schedule& schedule);

}  // namespace hlod
