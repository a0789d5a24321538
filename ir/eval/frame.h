#pragma once

#include <absl/container/inlined_vector.h>

#include <span>

#include "ir/eval/plan.h"
#include "ir/eval/value.h"

namespace hlod::eval {

// The values of one call, as it steps through a plan.
class Frame {
 public:
  // It moves from the arguments, which must outlive it.
  Frame(const Plan& plan, std::span<Value> arguments);

  // Takes the next steps for as long as they have a short cut, and their values are as declared.
  // Choosing a kernel and checking its operands would cost more than they do.
  void take_short_cuts(Budget& budget);
  // Gathers the next step's operands, and returns it: null at the end. A parameter has its
  // argument as its operand.
  const Plan::Step* next();
  std::span<Value> operands() { return operands_; }
  void finish_step(Value result);
  Value take_result();

 private:
  using Inputs = std::span<const Plan::Input>;

  bool take_short_cut(const Plan::Step& step, Inputs inputs, Value& result, Budget& budget);
  bool compute_lanes(const Plan::Step& step, Inputs inputs, Value& result, Budget& budget);
  Value use(Plan::Input input);

  const Plan& plan_;
  std::span<Value> arguments_;
  absl::InlinedVector<Value, 12> slots_;
  absl::InlinedVector<Value, 4> operands_;
  size_t step_ = 0, input_ = 0;
};

}  // namespace hlod::eval
