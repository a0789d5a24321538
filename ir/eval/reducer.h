#pragma once

#include <span>
#include <vector>

#include "ir/eval/scalar_function.h"

namespace hlod::eval {

// The outputs of a variadic reduce, reduce-window or scatter while elements are folded into them.
class Reducer {
 public:
  // Each of `initial` is a scalar, or has the dimensions of the output.
  Reducer(const Operation& op, ComputationId computation, OperandArrays inputs,
          std::span<const Value> initial);

  // outputs[to] = computation(outputs[to], inputs[from])
  void combine(int64_t to, int64_t from);
  Literal finish() && { return op_.pack(std::move(outputs_)); }

 private:
  const Operation& op_;
  OperandArrays inputs_;
  ScalarFunction function_;
  std::vector<Literal> outputs_;
  std::vector<ElementReader> readers_;
  std::vector<ElementWriter> writers_;
};

}  // namespace hlod::eval
