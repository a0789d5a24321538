// What a computation runs, in which order, and when each value dies.
#pragma once

#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <vector>

#include "ir/core/module.h"
#include "ir/core/side_effects.h"
#include "ir/eval/kernels/scalar_operation.h"

namespace hlod::eval {

// What dispatching and allocating cost, beside an operation on one element.
inline constexpr double kStepsPerInstruction = 16;

// The instructions that the root and the side effects need, in order. Step i fills slot i.
struct Plan {
  struct Input {
    uint32_t slot;
    bool is_last_use;
  };
  // How a step can do without a kernel.
  enum class ShortCut : uint8_t {
    kNone,
    kArgument,
    kConstant,
    kElement,
    kLanes,   // An elementwise operation or a reshape, of one run of elements.
    kScalar,  // A broadcast whose users can take the scalar itself.
    kTuple,
  };
  struct Step {
    InstructionId id;
    const Instruction* instruction;
    ShortCut short_cut;
    int32_t index;  // Of the argument, the element or the operation.
    uint32_t input_count;
    bool is_used;
  };

  std::vector<Step> steps;
  std::vector<Input> inputs;  // The operands of all steps.
  std::vector<ScalarOperation> operations;
  uint32_t root_slot = 0;
  bool has_collectives = false;  // Here or in a callee.
};

// Counts nested calls while it lives, and throws Error past the limit.
class CallDepth {
 public:
  explicit CallDepth(int& depth);
  CallDepth(const CallDepth&) = delete;
  CallDepth& operator=(const CallDepth&) = delete;
  ~CallDepth() { --depth_; }

 private:
  int& depth_;
};

// Makes each computation's plan on first use.
class Plans {
 public:
  explicit Plans(const Module& module) : module_(module), effects_(module) {}

  const Plan& of(ComputationId computation);
  bool calls_collectives(const Instruction& instruction);

 private:
  Plan make(ComputationId computation);

  const Module& module_;
  SideEffects effects_;
  absl::node_hash_map<ComputationId, Plan> plans_;
  int depth_ = 0;
};

}  // namespace hlod::eval
