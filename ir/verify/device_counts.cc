#include "ir/verify/device_counts.h"

#include <absl/strings/numbers.h>

namespace hlod {

DeviceCounts device_counts_of(const ModuleHeader& header) {
  DeviceCounts counts;
  for (const auto& [key, value] : header.other_attributes) {
    int32_t count = 0;
    if (!absl::SimpleAtoi(value, &count) || count < 1) continue;
    if (key == "replica_count") counts.replicas = count;
    if (key == "num_partitions") counts.partitions = count;
  }
  return counts;
}

}  // namespace hlod
