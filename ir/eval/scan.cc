// scan: a loop over the slices of its inputs that carries values along.
#include <utility>
#include <vector>

#include "ir/core/scan_inputs.h"
#include "ir/eval/indexing.h"
#include "ir/eval/interpreter.h"
#include "ir/eval/operation.h"

namespace hlod::eval {
namespace {

View slice_view(const Literal& array, int64_t axis, int64_t position) {
  const Ints strides = strides_of(array);
  return {position * strides[axis],
          pick(strides, other_dimensions(array.shape().rank(), {&axis, 1}))};
}

Shape slice_shape(const Shape& shape, int64_t axis) {
  return Shape::array(shape.type(),
                      pick(shape.dimensions(), other_dimensions(shape.rank(), {&axis, 1})));
}

void store_slice(const Operation& op, const Value& value, Literal& output, int64_t axis,
                 int64_t position) {
  const Shape shape = slice_shape(output.shape(), axis);
  if (value.is_tuple()) throw Error("its step gives a tuple in place of a slice");
  const Literal slice = value.to_literal(shape, op.budget);
  if (slice.shape() != shape) throw Error("its step gives a dynamic dimension below its bound");
  copy_block(slice, {0, strides_of(slice)}, output, slice_view(output, axis, position),
             shape.dimensions());
}

}  // namespace

Value run_scan(const Operation& op) {
  const size_t inputs = scan_input_count(op.module, op.instruction);
  const int64_t axis = op.ints(Attr::kDimensions)[0];
  const int64_t length = (inputs > 0 ? op.operand(0).shape() : op.output(0)).dimension(axis);
  const size_t carries = op.operands.size() - inputs;
  const size_t results = op.shape.is_tuple() ? op.shape.elements().size() : 1;
  claim(op.budget, op.shape);
  std::vector<Literal> outputs;
  if (results < carries) throw Error("its result lacks a carry");
  for (size_t i = 0; i + carries < results; ++i) outputs.emplace_back(op.output(i));
  std::vector<Value> arguments(op.operands.begin(), op.operands.end());
  for (int64_t n = 0; n < length; ++n) {
    const int64_t position = op.attributes().flag(Attr::kIsReverse) ? length - 1 - n : n;
    for (size_t i = 0; i < inputs; ++i) {
      const Literal& input = op.operand(i);
      if (input.shape().dimension(axis) != length) throw Error("its inputs differ in length");
      const Shape shape = slice_shape(input.shape(), axis);
      claim(op.budget, shape);
      arguments[i] =
          Value::own(extract(input, slice_view(input, axis, position), shape), op.budget);
    }
    const Value step = op.interpreter.call(op.instruction.callees[0], arguments);
    if ((step.is_tuple() ? step.elements().size() : 1) != results)
      throw Error("its step gives the wrong number of values");
    const auto result = [&](size_t i) { return step.is_tuple() ? step.element(i) : step; };
    for (size_t i = 0; i < outputs.size(); ++i)
      store_slice(op, result(i), outputs[i], axis, position);
    for (size_t i = 0; i < carries; ++i) arguments[inputs + i] = result(outputs.size() + i);
  }
  std::vector<Value> values;
  for (Literal& output : outputs) values.push_back(Value::own(std::move(output), op.budget));
  values.insert(values.end(), arguments.begin() + static_cast<ptrdiff_t>(inputs), arguments.end());
  return op.shape.is_tuple() ? Value::tuple(std::move(values)) : values[0];
}

}  // namespace hlod::eval
