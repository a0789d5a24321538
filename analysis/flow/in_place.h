// Which outputs must be written over which operands: the one description that every analysis reads.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/flow/call_graph.h"
#include "analysis/flow/position.h"
#include "support/paged_table.h"

namespace hlod {

// Node `output` of the result lies in the buffer of node `operand_node` of an operand.
struct InPlacePair {
  uint32_t output = 0;
  uint32_t operand = 0, operand_node = 0;
  friend auto operator<=>(const InPlacePair&, const InPlacePair&) = default;
};

// How many of its leading operands an instruction updates, whatever its attributes say.
int64_t updated_operand_count(const Instruction& instruction);

// Whether the instruction, while it writes the pair's output, reads elements of that buffer which
// it may already have written. It sees the buffer through operand `reading`, by default the pair's.
// This is stricter than XLA's answer, which the sharing facts mirror.
bool reads_what_it_overwrites(const Module& module, InstructionId id, const InPlacePair& pair,
                              std::optional<uint32_t> reading = {});

// A slice that is marked in place has no pair: it forwards its operand, as forwarding.h says.
class InPlace {
 public:
  InPlace(const Module& module, const CallGraph& calls) : module_(module), calls_(calls) {}

  // `reclassified` is what the call graph's update returned. Returns the fusions whose pairs have
  // changed with their bodies.
  std::vector<InstructionId> update(const ChangeSet& changes,
                                    const std::vector<ComputationId>& reclassified);

  // Sorted, without repeats. Every operand and node that they name exists.
  std::vector<InPlacePair> pairs(InstructionId id) const;

 private:
  const Module& module_;
  const CallGraph& calls_;
  // The pairs that a fused computation implies, with parameters for operands.
  PagedTable<ComputationId, std::vector<InPlacePair>> bodies_;
};

}  // namespace hlod
