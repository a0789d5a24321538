// Which part of the user's program each instruction belongs to.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ir/core/module.h"
#include "ir/core/source_location.h"

namespace hlod {

// What XLA made without metadata takes that of the value that it serves. For a copy, that is its
// operand. For anything else it is its user, or the loop or call that it is in. The entry's
// parameters take none. It looks only as far around an instruction as it must, and is valid until
// the module changes.
class Attribution {
 public:
  explicit Attribution(const Module& module) : module_(module) {}

  std::string op_name_of(InstructionId id);  // Empty if there is none.
  // The innermost frame that is the user's own, and not inside JAX, Flax or another library.
  const std::optional<SourceFrame>& source_of(InstructionId id);

 private:
  // Metadata spreads in these rounds, each of which starts from the one before. kOfCallers is asked
  // of a computation's first instruction, and stands for all of it.
  enum Round : uint8_t { kOfMovedOperand, kOfCallers, kOfUsers, kOfOperands };
  using Question = std::pair<InstructionId, Round>;
  // What an instruction must have, to lend its metadata: a source if any has one, or else a name.
  enum class Fields : uint8_t { kSource, kName, kNone };

  bool lends(InstructionId id) const;
  InstructionId lender_of(InstructionId id);
  std::vector<Question> questions_behind(Question question) const;

  const Module& module_;
  std::optional<Fields> fields_;
  absl::flat_hash_map<Question, InstructionId> lenders_;  // Whose metadata stands for it, if any's.
  absl::node_hash_map<std::string, std::optional<SourceFrame>> sources_;  // By metadata.
};

}  // namespace hlod
