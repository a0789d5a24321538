// Runs computations on one device: control flow, and the choice of a kernel.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/core/module.h"
#include "ir/eval/context.h"
#include "ir/eval/operation.h"
#include "ir/eval/plan.h"
#include "ir/eval/spare_arrays.h"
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

  EvaluationContext& context() { return context_; }
  Plans& plans() { return plans_; }
  SpareArrays& spare_arrays() { return spare_arrays_; }

  // These may move from the values that they are given, and throw EvaluationError.
  Value call(ComputationId computation, std::span<Value> arguments);
  Value apply(InstructionId id, std::span<Value> operands);

  // Gives an array the float type that the instruction declares, as mixed precision asks.
  Value as_declared(Value value, const Instruction& instruction);

 private:
  Value dispatch(const Operation& op, std::span<Value> operands);
  Value run_while(const Instruction& loop, Value state);

  const Module& module_;
  EvaluationContext& context_;
  Mode mode_;
  int depth_ = 0;
  Plans plans_;
  SpareArrays spare_arrays_;
};

}  // namespace hlod::eval
