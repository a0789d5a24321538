// Orders that are made in one sweep over a graph.
#pragma once

#include <cstdint>

#include "analysis/memory/schedule_graph.h"

namespace hlod {

// Which predecessor a depth-first order visits first.
enum class Visit : uint8_t {
  kDeepest,    // The end of the longest path: a gradient before what is recomputed for it.
  kHungriest,  // The one that needs most beyond what it leaves, as Sethi and Ullman have it.
  kEarliest,   // The one that came first.
};
NodeOrder depth_first(const ScheduleGraph& graph, Visit visit);

// Follows `order`, but runs a node as soon as it can if it frees as much as it takes.
NodeOrder free_eagerly(const ScheduleGraph& graph, const NodeOrder& order);
// Always runs the node that frees most, net. `order` decides between equals.
NodeOrder by_bytes_freed(const ScheduleGraph& graph, const NodeOrder& order);

}  // namespace hlod
