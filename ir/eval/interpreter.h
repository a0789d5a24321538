// Runs computations: what runs in which order, control flow, and when a value dies.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <span>
#include <vector>

#include "ir/core/module.h"
#include "ir/eval/context.h"
#include "ir/eval/operation.h"
#include "ir/eval/value.h"

namespace hlod::eval {

// Whether its operands alone decide what it does. Its callees are not looked at.
bool is_pure(const Instruction& instruction);

// Which of its callees a conditional runs.
size_t chosen_branch(const Instruction& conditional, const Literal& selector);

// The module may not change while an interpreter has it.
class Interpreter {
 public:
  enum class Mode : uint8_t { kAnything, kPureOnly };

  Interpreter(const Module& module, EvaluationContext& context, Mode mode = Mode::kAnything);
  ~Interpreter();

  EvaluationContext& context() { return context_; }

  // These throw EvaluationError.
  Value call(ComputationId computation, std::span<const Value> arguments);
  Value apply(InstructionId id, std::span<const Value> operands);

  // Gives an array the float type that the instruction declares, as mixed precision asks.
  Value as_declared(Value value, const Instruction& instruction);

 private:
  struct Plan;
  class CallDepth;

  const Plan& plan_of(ComputationId computation);
  std::unique_ptr<Plan> make_plan(ComputationId computation);
  bool has_effects(const Instruction& instruction);

  Value dispatch(const Operation& op);
  Value run_conditional(const Operation& op);
  Value run_while(const Operation& op);

  const Module& module_;
  EvaluationContext& context_;
  Mode mode_;
  int depth_ = 0;
  absl::flat_hash_map<ComputationId, std::unique_ptr<Plan>> plans_;
};

}  // namespace hlod::eval
