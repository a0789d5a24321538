// XLA's buffer assignment as a dump has it, in text or in an HloProto.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/core/shape.h"

namespace hlod {

// Instructions go by name, since nothing says that the module beside it is the same one.
struct BufferAssignment {
  struct Value {
    std::string instruction;
    ShapeIndex index;
    int64_t offset = 0, bytes = 0;
  };
  struct Allocation {
    int64_t number = 0, bytes = 0;
    int64_t memory_space = 0;  // XLA's color.
    bool is_parameter = false, is_output = false, is_constant = false, is_thread_local = false;
    bool is_temporary = false;  // None of those.
    std::vector<Value> values;
  };
  // Places in `sequence`, both included.
  struct LiveRange {
    std::string instruction;
    ShapeIndex index;
    int64_t begin = 0, end = 0;
  };

  std::vector<Allocation> allocations;
  // The flattened schedule and the live ranges, where the dump has them.
  std::vector<std::string> sequence;
  std::vector<LiveRange> live_ranges;
};

}  // namespace hlod
