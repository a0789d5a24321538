#include "ir/eval/reducer.h"

#include "ir/eval/indexing.h"

namespace hlod::eval {
namespace {

// Outputs accumulate in the computation's own types, which mixed precision lets be wider.
ElementType accumulator_type(const Module& module, ComputationId computation, size_t i) {
  return module[module.parameters(computation)[i]].shape.type();
}

ScalarFunction make_function(const Operation& op, ComputationId computation,
                             const OperandArrays& inputs) {
  std::vector<ElementType> results;
  for (size_t i = 0; i < inputs.size(); ++i)
    results.push_back(accumulator_type(op.module, computation, i));
  std::vector<ElementType> arguments = results;
  arguments.insert(arguments.end(), inputs.types.begin(), inputs.types.end());
  return {op, computation, std::move(arguments), std::move(results)};
}

}  // namespace

Reducer::Reducer(const Operation& op, ComputationId computation, OperandArrays inputs,
                 std::span<const Value> initial)
    : op_(op), inputs_(std::move(inputs)), function_(make_function(op, computation, inputs_)) {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const Shape shape =
        Shape::array(accumulator_type(op.module, computation, i), op.output(i).dimensions());
    op.budget.require(value_bytes(shape));
    const Literal& start = initial[i].array();
    outputs_.push_back(start.shape().rank() == 0
                           ? filled(shape, convert_array(start, Shape::scalar(shape.type())))
                           : convert_array(start, shape));
  }
  for (Literal& output : outputs_) {
    readers_.emplace_back(output);
    writers_.emplace_back(output);
  }
}

void Reducer::combine(int64_t to, int64_t from) {
  const size_t count = inputs_.size();
  for (size_t i = 0; i < count; ++i) {
    function_.set_argument(i, readers_[i][to]);
    function_.set_argument(count + i, inputs_.readers[i][from]);
  }
  function_.call();
  for (size_t i = 0; i < count; ++i) writers_[i].set(to, function_.result(i));
}

}  // namespace hlod::eval
