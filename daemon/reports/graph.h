#pragma once

#include <string>

#include "analysis/flow/analyses.h"

namespace hlod {

// In DOT: the instructions within `radius` edges of `centre`. Those in one buffer have one colour.
std::string graph_around(const Analyses& analyses, InstructionId centre, int64_t radius);

}  // namespace hlod
