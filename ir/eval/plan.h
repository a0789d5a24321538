// What a computation runs, in which order, and when each value dies.
#pragma once

#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <span>
#include <vector>

#include "ir/core/module.h"
#include "ir/core/side_effects.h"
#include "ir/eval/value.h"

namespace hlod::eval {

// The instructions that the root and the side effects need, in order. Step i fills slot i.
struct Plan {
  struct Input {
    uint32_t slot;
    bool is_last_use;
  };
  struct Step {
    InstructionId id;
    int32_t parameter_number;  // Negative unless it is a parameter.
    uint32_t input_count;
    bool is_used;
  };

  std::vector<Step> steps;
  std::vector<Input> inputs;  // The operands of all steps.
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

// The values of one call, as it steps through a plan.
class Frame {
 public:
  Frame(const Plan& plan, std::vector<Value> arguments);

  // Gathers the next instruction's operands, and returns it: none at the end. A parameter has its
  // argument as its operand.
  InstructionId next();
  std::span<Value> operands() { return operands_; }
  void finish_step(Value result);
  Value take_result();

 private:
  const Plan& plan_;
  std::vector<Value> arguments_, slots_, operands_;
  size_t step_ = 0, input_ = 0;
};

}  // namespace hlod::eval
