#pragma once

#include <cstdint>
#include <string_view>

#include "ir/core/instruction.h"
#include "ir/core/module_header.h"

namespace hlod {

// One also stands for "not said".
struct DeviceCounts {
  int64_t replicas = 1, partitions = 1;
};

DeviceCounts device_counts_of(const ModuleHeader& header);

// What the numbers in a collective's `replica_groups` or `source_target_pairs` stand for.
struct Participants {
  std::string_view noun;
  int64_t count = 1;         // One if the header does not say.
  int64_t devices_each = 1;  // A replica may take part with all its partitions.
};

Participants participants_of(const Instruction& collective, DeviceCounts counts);

}  // namespace hlod
