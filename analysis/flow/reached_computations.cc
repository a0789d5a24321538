#include "analysis/flow/reached_computations.h"

#include <algorithm>

#include "analysis/flow/call_graph.h"

namespace hlod {

// Callers follow their callees in the text.
ReachedComputations::ReachedComputations(const Module& module) {
  for (ComputationId id = module.last_computation(); id; id = module.previous(id)) {
    Way way = id == module.entry() ? kByControlFlow : kNot;
    for (const Use caller : module.callers(id)) {
      const Way most = is_control_flow(module[caller.user].opcode) ? kByControlFlow : kEmbedded;
      way = std::max(way, std::min(most, ways_.get(module.parent(caller.user))));
    }
    ways_[id] = way;
  }
}

}  // namespace hlod
