// Which part of the user's program each instruction belongs to.
#pragma once

#include <absl/container/node_hash_map.h>

#include <optional>
#include <string>
#include <vector>

#include "ir/core/module.h"
#include "ir/core/source_location.h"

namespace hlod {

// What XLA made without metadata takes that of the value that it serves. For a copy, that is its
// operand. For anything else it is its user, or the loop or call that it is in. The entry's
// parameters take none. It describes the module as it was when it was made.
class Attribution {
 public:
  explicit Attribution(const Module& module);

  std::string op_name_of(InstructionId id) const;  // Empty if there is none.
  // The innermost frame that is the user's own, and not inside JAX, Flax or another library.
  const std::optional<SourceFrame>& source_of(InstructionId id);

 private:
  void inherit_from_operands(bool only_moves);
  void inherit_from_users();

  const Module& module_;
  std::vector<InstructionId> lenders_;  // By instruction: the one whose metadata stands for it.
  absl::node_hash_map<std::string, std::optional<SourceFrame>> sources_;  // By metadata.
};

}  // namespace hlod
