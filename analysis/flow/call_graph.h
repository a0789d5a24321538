// Which computations call which, and in what manner. The module itself lists the callers.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <vector>

#include "ir/core/module.h"
#include "support/paged_table.h"

namespace hlod {

// Whether the callees run as steps of the program, on the caller's buffers: call, while,
// conditional and async-start. Other callees, such as reducers and fused computations, only
// describe what their caller computes.
bool is_control_flow(Opcode opcode);

// Whether some `while` calls it in that role.
bool is_loop_body(const Module& module, ComputationId id);
bool is_loop_condition(const Module& module, ComputationId id);

// Whether it starts, continues or ends an operation that runs beside the others.
bool is_asynchronous(Opcode opcode);

class CallGraph {
 public:
  explicit CallGraph(const Module& module) : module_(module) {}

  // Returns the computations for which `is_sequential` or `is_fused` has changed.
  std::vector<ComputationId> update(const ChangeSet& changes);

  // Its instructions that have callees. The order depends on past edits.
  std::span<const InstructionId> call_sites(ComputationId id) const { return nodes_.get(id).sites; }
  // Whether it has no callers, or control flow leads to it from a computation that has none.
  bool is_sequential(ComputationId id) const { return nodes_.get(id).is_sequential; }
  // Whether a fusion calls it.
  bool is_fused(ComputationId id) const { return nodes_.get(id).is_fused; }

 private:
  struct Node {
    SmallList<InstructionId, 2> sites;
    int32_t sequential_callers = 0, fusion_callers = 0;
    bool is_sequential = true, is_fused = false;
  };
  // What an instruction was when it was counted.
  struct Site {
    ComputationId parent;
    uint32_t place = 0;  // In the parent's `sites`.
    Opcode opcode = Opcode::kCall;
    Instruction::Callees callees;
  };

  void add_site(InstructionId id);
  void remove_site(InstructionId id);
  void count(const Site& site, int32_t step);
  bool classify(ComputationId id);

  const Module& module_;
  PagedTable<ComputationId, Node> nodes_;
  absl::flat_hash_map<InstructionId, Site> sites_;
  IdSet<ComputationId> recounted_;
};

}  // namespace hlod
