// Where an SSA value appears and who reads it.
#pragma once

#include <vector>

#include "analysis/flow/dataflow.h"

namespace hlod {

// Both are in the order of the text, and empty if the position defines no value.
std::vector<Position> positions_of_value(const Dataflow& dataflow, Position value);
std::vector<ValueUse> uses_of_value(const Dataflow& dataflow, Position value);

}  // namespace hlod
