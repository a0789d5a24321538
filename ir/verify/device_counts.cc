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

Participants participants_of(const Instruction& collective, DeviceCounts counts) {
  const auto [replicas, partitions] = counts;
  if (!collective.attributes.has(Attr::kChannelId)) return {"replica", replicas};
  if (!info(collective.opcode).has_attribute(Attr::kUseGlobalDeviceIds))
    return {"partition", partitions};
  if (collective.attributes.flag(Attr::kUseGlobalDeviceIds))
    return {"device", replicas * partitions};
  return {"replica", replicas, partitions};
}

}  // namespace hlod
