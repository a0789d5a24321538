#include "ir/eval/operation.h"

#include <algorithm>
#include <utility>

#include "ir/eval/element.h"
#include "ir/eval/interpreter.h"
#include "ir/eval/kernels/scalar_operation.h"

namespace hlod::eval {
namespace {

double count_elements(const Shape& shape) {
  if (shape.is_array()) return static_cast<double>(shape.element_count());
  double sum = 0;
  for (const Shape& element : shape.elements()) sum += count_elements(element);
  return sum;
}

bool is_unbounded(const Shape& shape) {
  return shape.has_unbounded_dimension() || std::ranges::any_of(shape.elements(), is_unbounded);
}

}  // namespace

void claim(Budget& budget, const Shape& shape, double steps_per_element) {
  if (is_unbounded(shape)) throw Error("nothing gives the size of " + shape.text_without_layout());
  budget.require(value_bytes(shape));
  budget.spend(steps_per_element * count_elements(shape));
}

bool Operation::can_take_operand(size_t i, const Shape& as) const {
  const Literal* array = operands[i].exclusive_array();
  return array && array->shape().type() == as.type() &&
         array->shape().dimensions() == as.dimensions();
}

Literal Operation::take_operand(size_t i, const Shape& as) const {
  if (can_take_operand(i, as)) return std::move(*operands[i].exclusive_array());
  budget.spend(static_cast<double>(as.element_count()));
  Literal copy = unset_array(as);
  convert_into(operand(i), copy);
  return copy;
}

Literal Operation::unset_array(const Shape& as) const {
  return interpreter.spare_arrays().take(as);
}

void Operation::require_scratch(double bytes_per_element) const {
  double elements = count_elements(shape);
  for (const Value& value : operands) elements += count_elements(value.array().shape());
  budget.require(value_bytes(shape) + elements * bytes_per_element);
}

Kernel kernel_for(Opcode opcode) {
  using enum Opcode;
  // clang-format off
  switch (opcode) {
    case kBatchNormGrad: return run_batch_norm_grad;
    case kBatchNormInference: return run_batch_norm_inference;
    case kBatchNormTraining: return run_batch_norm_training;
    case kBitcast: return run_bitcast;
    case kBitcastConvert: return run_bitcast_convert;
    case kBroadcast: return run_broadcast;
    case kCholesky: return run_cholesky;
    case kConcatenate: return run_concatenate;
    case kConvolution: return run_convolution;
    case kDot: case kRaggedDot: return run_dot;
    case kDynamicSlice: return run_dynamic_slice;
    case kDynamicUpdateSlice: return run_dynamic_update_slice;
    case kFft: return run_fft;
    case kGather: return run_gather;
    case kIota: return run_iota;
    case kMap: return run_map;
    case kPad: return run_pad;
    case kReduce: return run_reduce;
    case kReduceWindow: return run_reduce_window;
    case kReshape: return run_reshape;
    case kReverse: return run_reverse;
    case kRng: return run_rng;
    case kRngBitGenerator: return run_rng_bit_generator;
    case kRngGetAndUpdateState: return run_rng_get_and_update_state;
    case kScaledDot: return run_scaled_dot;
    case kScatter: return run_scatter;
    case kSelectAndScatter: return run_select_and_scatter;
    case kSlice: return run_slice;
    case kSort: return run_sort;
    case kTopk: return run_topk;
    case kTranspose: return run_transpose;
    case kTriangularSolve: return run_triangular_solve;
    default: return ScalarOperation::handles(opcode) ? run_elementwise : nullptr;
  }
  // clang-format on
}

Value run_kernel(Kernel kernel, const Operation& op) {
  for (const Value& operand : op.operands) {
    if (operand.is_tuple() || !operand.array().shape().is_array())
      throw Error("it runs only on arrays");
  }
  if (count_elements(op.shape) == 0) return zeros(op, op.shape);
  // An update in place pays for its operand only if it has to copy it.
  const bool updates = kernel == run_dynamic_update_slice || kernel == run_scatter;
  claim(op.budget, op.shape, updates ? 0 : 1);
  return Value::own(kernel(op), op.budget);
}

Value zeros(const Operation& op, const Shape& shape) {
  claim(op.budget, shape);
  return Value::own(Literal(shape), op.budget);
}

Value with_context(const Operation& op, std::vector<Value> leading) {
  while (std::ssize(leading) < op.shape.tuple_size())
    leading.push_back(zeros(op, op.output(leading.size())));
  return Value::tuple(std::move(leading));
}

}  // namespace hlod::eval
