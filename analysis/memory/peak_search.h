#pragma once

#include <cstdint>

#include "analysis/memory/schedule_graph.h"

namespace hlod {

// Local search around the peak. Each round moves across the step that needs most memory the set of
// nodes that relieves it most, which a minimum cut gives. The result's peak is never higher. `work`
// grows by the nodes and edges visited, at most a constant times the size of the graph.
NodeOrder lower_peak(const ScheduleGraph& graph, NodeOrder order, uint64_t& work);

}  // namespace hlod
