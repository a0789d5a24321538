// The analyses as lines of text, with the names that XLA would give.
#pragma once

#include <string>

#include "analysis/flow/alias_classes.h"
#include "analysis/flow/dataflow.h"
#include "analysis/flow/points_to.h"

namespace hlod {

// Lines are in the order of the text; the list within a line is sorted by name.
std::string dataflow_facts(const Dataflow& dataflow);
std::string ssa_facts(const Dataflow& dataflow);
std::string points_to_facts(const FlowGraph& graph, const PointsTo& points_to);
std::string alias_facts(const Dataflow& dataflow, const AliasClasses& classes);
std::string sharing_facts(const Dataflow& dataflow);

}  // namespace hlod
