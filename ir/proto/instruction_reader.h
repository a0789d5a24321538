// Adds the instructions of an HloModuleProto to a module, and resolves their edges.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ir/core/module.h"
#include "ir/proto/instruction_decoder.h"
#include "ir/proto/module_reader.h"
#include "support/huge_pages.h"
#include "support/threads.h"

namespace hlod::proto {

// All ids here are the protobuf's. While one batch is added, another thread decodes the next.
class InstructionReader {
 public:
  // `parts` has the bytes of every instruction in order, and gets their ids.
  InstructionReader(Module& module, Payloads payloads, std::span<ProtoIndex::Part> parts);

  void declare(int64_t computation_id);  // Each one, before the first is read.
  // Takes the next `count` instructions.
  void read(ComputationId computation, size_t count, int64_t computation_id, int64_t root_id);

  bool has_met_unknowns() const { return has_met_unknowns_; }

 private:
  // None for what needs an operand's shape, or has a fault.
  using Batch = std::vector<std::optional<DecodedInstruction>>;

  void decode_ahead(size_t first);
  std::optional<DecodedInstruction>& next();
  void add(DecodedInstruction& decoded);
  void resolve_callees(Instruction& instruction, IntSpan ids);
  InstructionId& entry_for(int64_t id);
  bool is_current(InstructionId id) const { return id && id.index >= first_of_current_; }
  InstructionId resolve(int64_t id, std::string_view role);

  Module& module_;
  std::span<ProtoIndex::Part> parts_;
  size_t taken_ = 0;
  HeapForecast heap_;
  absl::flat_hash_map<int64_t, ComputationId> computations_;  // None until one has been read.
  ComputationId current_;
  size_t first_of_current_ = 0, end_of_current_ = 0;
  // By local id, which is small as a rule. Those of earlier computations stay, but do not count.
  std::vector<InstructionId> by_small_id_;
  absl::flat_hash_map<uint32_t, InstructionId> by_large_id_;
  bool has_met_unknowns_ = false;

  InstructionDecoder decoder_, decoder_ahead_;
  std::array<Batch, 2> batches_;
  std::optional<Task> decoding_;
};

}  // namespace hlod::proto
