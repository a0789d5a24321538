#pragma once

#include <bitset>
#include <optional>
#include <vector>

#include "ir/eval/kernels/fold.h"
#include "ir/eval/scalar_function.h"

namespace hlod::eval {

// The opcode of a reducer that is one operation on its two parameters.
std::optional<Opcode> sole_operation(const Module& module, ComputationId reducer);

// The outputs of a variadic reduce, reduce-window or scatter while elements are folded into them.
// Different outputs take different lanes, so each still meets its elements in order.
class Reducer {
 public:
  // The operands from `first_initial` on are scalars, or have the dimensions of the outputs.
  Reducer(const Operation& op, ComputationId computation, OperandArrays inputs,
          size_t first_initial);

  // Folds the inputs at starts[i] + each of `terms` into the output at outputs[i].
  void fold(IntSpan outputs, IntSpan starts, IntSpan terms);
  void fold_running(const FoldLines& lines);
  // outputs[to] = computation(outputs[to], inputs[from]), by the time of `finish`.
  void combine(int64_t to, int64_t from);
  Literal finish() &&;

 private:
  static constexpr size_t kSlots = 4093;

  void accumulate(int64_t base, IntSpan offsets);
  void fold_in_any_order(int64_t output, int64_t start, IntSpan terms);
  void flush();

  const Operation& op_;
  OperandArrays inputs_;
  ScalarFunction function_;
  std::vector<Literal> outputs_;
  bool is_order_free_ = false;
  FoldKernel kernel_ = nullptr;  // In place of `function_`.
  // What `combine` has yet to do. No output comes twice, as its slot would be taken.
  Ints pending_outputs_, pending_inputs_;
  std::bitset<kSlots> taken_slots_;
};

}  // namespace hlod::eval
