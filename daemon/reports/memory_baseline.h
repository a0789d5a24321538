#pragma once

#include "daemon/reports/measurement.h"
#include "protocol/field.h"

namespace hlod {

// Format version 1 counted the host's memory with the device's. Where XLA's assignment had no live
// ranges, it gave the sum of all allocations as the peak.
void upgrade_memory_baseline(Field json, Baseline& baseline);

}  // namespace hlod
