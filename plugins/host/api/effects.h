#pragma once

#include <absl/container/flat_hash_map.h>

#include "ir/core/module.h"

namespace hlod {

// Whether something has a side effect, counting all that it calls. An opaque instruction has one.
class Effects {
 public:
  explicit Effects(const Module& module) : module_(module) {}

  bool of(const Instruction& instruction);
  bool of(ComputationId id);
  // To be told of each instruction that enters or leaves the module.
  void notice(const Instruction& instruction);

 private:
  const Module& module_;
  absl::flat_hash_map<ComputationId, bool> known_;
};

}  // namespace hlod
