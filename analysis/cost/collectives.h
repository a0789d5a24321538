// What devices send to each other.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/cost/cost.h"
#include "analysis/cost/executions.h"
#include "analysis/cost/module_cost.h"
#include "analysis/flow/instruction_index.h"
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

// Follows a module's changes, so that an answer costs what it lists. Only overlaps take more: the
// computations in which they lie.
class CollectiveFinder {
 public:
  CollectiveFinder(const Module& module, std::optional<int64_t> assumed_trips);

  // Those that run, the costliest first. For a module whose dataflow and device groups are valid.
  std::vector<Collective> find();

 private:
  void add_overlaps(std::vector<Collective>& collectives);

  const Module& module_;
  const std::optional<int64_t> assumed_trips_;
  ChangeFeed feed_;
  InstructionIndex index_;
  Executions executions_;
  std::optional<ModuleCost> cost_;  // Once there is an overlap.
};

// Whether XLA has still to split the module among devices, which adds collectives.
bool awaits_partitioning(const Module& module);

}  // namespace hlod
