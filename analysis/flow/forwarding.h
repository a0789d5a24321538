// How each opcode forwards values: the one description that every analysis reads.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <vector>

#include "analysis/flow/call_graph.h"
#include "analysis/flow/position.h"

namespace hlod {

// Relates `count` consecutive nodes, starting at `from`, to as many starting at `to`.
// A position into which nothing flows defines a value and a buffer of its own.
struct Flow {
  enum Kind : uint8_t {
    kValue = 1,       // In dataflow, `to` holds what `from` holds.
    kPointer = 2,     // In points-to analysis, `to` points where `from` points.
    kMerge = 4,       // With either: `to` may have other sources, and holds their union.
    kPhi = 8,         // With kMerge: in SSA form, sources that differ make a new value at `to`.
    kMustAlias = 16,  // The values at both ends must lie in one buffer.
  };

  Position from;  // Without an instruction, `to` holds nothing at all.
  Position to;
  uint32_t count = 1;
  uint8_t kinds = 0;
};

// Appends the flows that an instruction causes: into its result, and into its callees' parameters.
// Where two shapes do not have the same number of nodes, nothing flows between them. The must-alias
// edges of operations that work in place are in in_place.h.
void append_flows(const Module& module, const CallGraph& calls, InstructionId id,
                  std::vector<Flow>& flows);

// Calls `visit(from, node)` for each node of the result that is just what `from`, a position in the
// same computation, holds.
void for_each_forwarded(const Module& module, const CallGraph& calls, InstructionId id,
                        absl::FunctionRef<void(Position, uint32_t)> visit);

// Whether the instruction only gives another name to arrays that exist: it reads and writes none.
bool only_forwards(const Instruction& instruction);

// Appends the must-alias edges that the module's `input_output_alias` asks for.
void append_entry_flows(const Module& module, std::vector<Flow>& flows);

}  // namespace hlod
