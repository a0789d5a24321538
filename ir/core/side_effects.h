// Side effects, counting all that an instruction calls.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <vector>

#include "ir/core/module.h"

namespace hlod {

// An unknown opcode has an effect. A placeholder has none, or each typing error would reach all
// callers. A computation is scanned when it is first asked about. If the module then changes, call
// either `notice` or `recheck` for each change.
class SideEffects {
 public:
  explicit SideEffects(const Module& module) : module_(module) {}

  bool of(const Instruction& instruction);
  bool of(ComputationId id);

  // Before an instruction enters or leaves the module. Forgets everything if it has an effect.
  void notice(const Instruction& instruction);
  // After an instruction was added, changed or removed. Returns the callers, direct or not, for
  // which the answer may have changed, and costs no more than that.
  std::vector<InstructionId> recheck(InstructionId id);

 private:
  void scan(ComputationId id);

  const Module& module_;
  // Of the computations scanned: how many instructions have an effect, and which, with the parent.
  absl::flat_hash_map<ComputationId, int32_t> counts_;
  absl::flat_hash_map<InstructionId, ComputationId> effectful_;
};

}  // namespace hlod
