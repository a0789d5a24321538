// Whether a user may write its result over an operand that nothing else needs afterwards.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <optional>
#include <span>
#include <vector>

#include "analysis/flow/dataflow.h"
#include "analysis/flow/elementwise.h"

namespace hlod {

// XLA's answers, the unsound ones included. It remembers what it has learnt of the last user and of
// fused computations, so it is valid until the module changes.
class Sharing {
 public:
  explicit Sharing(const Dataflow& dataflow)
      : dataflow_(dataflow),
        module_(dataflow.graph().module()),
        elementwise_(module_, dataflow.graph().calls()) {}

  using Nodes = absl::InlinedVector<uint32_t, 2>;

  // The nodes of the user's result that may take the operand's buffer, sorted.
  Nodes reusing_outputs(Position operand, InstructionId user);

 private:
  using Numbers = absl::InlinedVector<uint32_t, 1>;
  struct User {
    InstructionId id;
    absl::flat_hash_map<InstructionId, Numbers> operand_numbers;
    absl::flat_hash_map<Shape, Nodes> outputs_by_shape;
    absl::flat_hash_map<Slot, Nodes> outputs_by_overwritten_set;
  };

  std::optional<bool> quick_answer(Position operand, InstructionId user);
  void analyze(InstructionId user);
  bool any_output_may_reuse(Position operand, std::span<const uint32_t> numbers);
  bool fusion_may_reuse(uint32_t number, uint32_t node);
  bool call_may_reuse(Position operand);

  const Dataflow& dataflow_;
  const Module& module_;
  Elementwise elementwise_;
  User user_;
};

}  // namespace hlod
