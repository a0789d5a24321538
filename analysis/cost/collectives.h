// What devices send to each other.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/cost/cost.h"
#include "ir/core/module.h"

namespace hlod {

// An asynchronous pair is one collective, and so are a `send` and its `recv`.
struct Collective {
  InstructionId instruction;           // Its start, if it is asynchronous.
  Opcode opcode = Opcode::kAllReduce;  // Of the synchronous form.
  Shape result;                        // On one device.
  double executions = 1;
  InstructionId unknown_loop;  // One around it, for which `executions` counts one iteration.
  int64_t group_size = 1;      // Of a permutation: the most devices that its pairs connect.
  std::vector<std::string> mesh_axes;  // Along which a group runs, where the module says.
  InstructionId done;                  // If it is asynchronous, and ends in the same computation.
  std::optional<Cost> overlap;         // The work between the two, in a scheduled module.

  double total_bytes() const { return static_cast<double>(result.byte_size()) * executions; }
};

// Those that run, the costliest first. For a module whose dataflow and device groups are valid.
std::vector<Collective> find_collectives(const Module& module,
                                         std::optional<int64_t> assumed_trips);

// Whether XLA has still to split the module among devices, which adds collectives.
bool awaits_partitioning(const Module& module);

}  // namespace hlod
