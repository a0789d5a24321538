// Hashes of a module's structure, in which names, numbers and the order of the text play no part.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/core/module.h"

namespace hlod {

// Each covers more of an instruction's computation than the label.
struct Fingerprint {
  uint64_t label = 0;       // The instruction alone.
  uint64_t operation = 0;   // With its callees.
  uint64_t inputs = 0;      // With all that it depends on.
  uint64_t outputs = 0;     // With all that depends on it.
  uint64_t context = 0;     // With both, and what those depend on.
  uint64_t users = 0;       // With the labels of its users.
  uint64_t near_users = 0;  // With labels up to three uses away.
  uint64_t op_name = 0;     // Of its metadata; zero if it has none.
};

class Fingerprints {
 public:
  explicit Fingerprints(const Module& module);

  const Module& module() const { return module_; }
  const Fingerprint& operator[](InstructionId id) const { return instructions_[id.index]; }
  // Equal for two computations that differ in nothing, their callees included.
  uint64_t operator[](ComputationId id) const { return computations_[id.index]; }

 private:
  void hash_inputs(InstructionId id);
  void hash_outputs(InstructionId id, std::vector<uint64_t>& two_uses_away);

  const Module& module_;
  std::vector<Fingerprint> instructions_;
  std::vector<uint64_t> computations_;
};

}  // namespace hlod
