#pragma once

#include <cstdint>

#include "ir/core/module_header.h"

namespace hlod {

// One also stands for "not said".
struct DeviceCounts {
  int64_t replicas = 1, partitions = 1;
};

DeviceCounts device_counts_of(const ModuleHeader& header);

}  // namespace hlod
