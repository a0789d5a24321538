// The order in which the parts of an HloModuleProto go into a Module: that of XLA's text dump.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/proto/wire.h"

namespace hlod::proto {

// The fields of an HloComputationProto, found in one scan.
struct ComputationFields {
  explicit ComputationFields(Message message);

  std::string_view bytes, name, thread;
  int64_t id = 0, root_id = 0;
  std::vector<Message> instructions;
};

// Depth first from those that nothing calls, each after its callees, with a computation's calls in
// the order of their ids. Cycles and ids that nothing has are left for the reader to report.
std::vector<ComputationFields> in_dump_order(std::vector<ComputationFields> computations);

// Throws Error unless the sequence lists each instruction once.
std::vector<Message> in_schedule_order(const std::vector<Message>& instructions, Message sequence);

}  // namespace hlod::proto
