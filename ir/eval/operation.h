// One instruction about to run, and the kernels that run it.
#pragma once

#include <span>

#include "ir/core/module.h"
#include "ir/eval/value.h"

namespace hlod::eval {

class Interpreter;

// While it runs, a buffer is the array that it holds.
inline const Shape& held_shape(const Shape& shape) {
  return shape.is_buffer() ? shape.buffer_contents() : shape;
}

struct Operation {
  Interpreter& interpreter;
  const Module& module;
  Budget& budget;
  const Instruction& instruction;
  const Shape& shape;  // The instruction's, with the sizes that it has at run time.
  std::span<const Value> operands;

  const Literal& operand(size_t i) const { return operands[i].array(); }
  // With its layout, and the bounds of dynamic dimensions.
  const Shape& declared_operand(size_t i) const { return module[instruction.operands[i]].shape; }
  const Attributes& attributes() const { return instruction.attributes; }
  const Ints& ints(Attr key) const { return instruction.attributes.ints(key); }
  // Of a result that is one array, or a tuple of them.
  const Shape& output(size_t i) const { return shape.is_tuple() ? shape.elements()[i] : shape; }
  Literal pack(std::vector<Literal> outputs) const {
    return shape.is_tuple() ? Literal::tuple(std::move(outputs)) : std::move(outputs[0]);
  }
  // Operand `i` as an array of the given shape, to be updated in place. At its last use that takes
  // no copy, and the operand must not be read afterwards.
  Literal take_operand(size_t i, const Shape& as) const;
  bool can_take_operand(size_t i, const Shape& as) const;
  // An array whose elements may be anything, for a kernel that sets them all.
  Literal unset_array(const Shape& as) const;
  // Checks that working memory of so many bytes per element of the operands and result would fit.
  void require_scratch(double bytes_per_element) const;
};

// A kernel computes new arrays from arrays. The result is known to fit the budget and not to be
// empty, and a step for each of its elements is spent. The kernel may leave it in another float
// type: the interpreter converts it.
using Kernel = Literal (*)(const Operation&);
Kernel kernel_for(Opcode opcode);  // Null if there is none.

// elementwise.cc
Literal run_elementwise(const Operation& op);
Literal run_map(const Operation& op);
Literal run_iota(const Operation& op);
// movement.cc
Literal run_broadcast(const Operation& op);
Literal run_concatenate(const Operation& op);
Literal run_dynamic_slice(const Operation& op);
Literal run_dynamic_update_slice(const Operation& op);
Literal run_pad(const Operation& op);
Literal run_reshape(const Operation& op);
Literal run_reverse(const Operation& op);
Literal run_slice(const Operation& op);
Literal run_transpose(const Operation& op);
// bitcasts.cc
Literal run_bitcast(const Operation& op);
Literal run_bitcast_convert(const Operation& op);
// gather_scatter.cc
Literal run_gather(const Operation& op);
Literal run_scatter(const Operation& op);
// reductions.cc
Literal run_reduce(const Operation& op);
Literal run_reduce_window(const Operation& op);
Literal run_select_and_scatter(const Operation& op);
// sorting.cc
Literal run_sort(const Operation& op);
Literal run_topk(const Operation& op);
// convolution.cc
Literal run_convolution(const Operation& op);
// dots.cc
Literal run_dot(const Operation& op);
Literal run_scaled_dot(const Operation& op);
// numerical/linear_algebra.cc
Literal run_cholesky(const Operation& op);
Literal run_triangular_solve(const Operation& op);
// numerical/fft.cc
Literal run_fft(const Operation& op);
// batch_norm.cc
Literal run_batch_norm_grad(const Operation& op);
Literal run_batch_norm_inference(const Operation& op);
Literal run_batch_norm_training(const Operation& op);
// random_numbers.cc
Literal run_rng(const Operation& op);
Literal run_rng_bit_generator(const Operation& op);
Literal run_rng_get_and_update_state(const Operation& op);

// Makes good what a kernel may take for granted, and runs it.
Value run_kernel(Kernel kernel, const Operation& op);

// These pass values along, or compute their own shapes.
// dynamic_shapes.cc
Value run_dynamic(Kernel kernel, const Operation& op);
Literal run_dynamic_reshape(const Operation& op);
Literal run_get_dimension_size(const Operation& op);
Literal run_set_dimension_size(const Operation& op);
// asynchronous.cc
Value run_async_step(const Operation& op);
// Whether a start has all its operands and declares its whole result, as later steps may do
// instead.
bool runs_at_start(const Module& module, const Instruction& start);
// queues.cc
Value run_queue_operation(const Operation& op);
// scan.cc
Value run_scan(const Operation& op);
// custom_calls.cc
Value run_custom_call(const Operation& op);
bool is_known_custom_call(const Instruction& instruction);

// Checks that a new value would fit, and spends steps on its elements.
void claim(Budget& budget, const Shape& shape, double steps_per_element = 1);
Value zeros(const Operation& op, const Shape& shape);
// The tuple of an asynchronous start: `leading`, then zeros for its contexts and tokens.
Value with_context(const Operation& op, std::vector<Value> leading);

}  // namespace hlod::eval
