// Dynamic dimensions. An array holds only the elements within its run-time sizes, so the kernels
// need know nothing of them: they are told a smaller shape for their result.
#include <algorithm>
#include <optional>
#include <string>

#include "ir/core/attribute_views.h"
#include "ir/eval/indexing.h"
#include "ir/eval/kernels/scalar_operation.h"
#include "ir/eval/operation.h"
#include "ir/verify/shape_inference.h"

namespace hlod::eval {
namespace {

Value with_sizes(const Operation& op, const Value& value, const Ints& sizes) {
  const Shape& shape = value.array().shape();
  if (shape.dimensions() == sizes) return value;
  if (std::ranges::count(sizes, Shape::kUnbounded) > 0)
    throw Error("the sizes of its operands do not match");
  op.budget.require(value_bytes(Shape::array(shape.type(), sizes)));
  return Value::own(resized(value.array(), sizes), op.budget);
}

// Static arrays that meet dynamic ones, such as a broadcast scalar, are as large as the bound.
void cut_to_common_sizes(const Operation& op, std::vector<Value>& operands) {
  std::optional<Ints> common;
  for (const Value& operand : operands) {
    const Ints& sizes = operand.array().shape().dimensions();
    if (sizes.empty()) continue;
    if (!common) common = sizes;
    std::ranges::transform(*common, sizes, common->begin(), std::ranges::min);
  }
  for (Value& operand : operands) {
    if (operand.array().shape().rank() > 0) operand = with_sizes(op, operand, *common);
  }
}

bool has_operands_in_step(Opcode opcode) {
  return ScalarOperation::handles(opcode) || opcode == Opcode::kMap || opcode == Opcode::kSort ||
         opcode == Opcode::kReduce || opcode == Opcode::kReduceWindow;
}

Shape broadcast_shape(const Operation& op) {
  Ints sizes = op.shape.dimensions();
  const Ints& mapping = op.ints(Attr::kDimensions);
  for (int64_t d = 0; d < std::ssize(mapping); ++d)
    sizes[mapping[d]] = op.operand(0).shape().dimension(d);
  return Shape::array(op.shape.type(), sizes);
}

// One dynamic dimension takes up the difference.
std::optional<Shape> reshape_shape(const Operation& op) {
  Ints sizes = op.shape.dimensions();
  int64_t dynamic = op.attributes().integer(Attr::kInferredDimension, -1);
  for (int64_t d = 0; d < op.shape.rank() && dynamic < 0; ++d) {
    if (op.shape.is_dynamic(d) || sizes[d] == Shape::kUnbounded) dynamic = d;
  }
  if (dynamic < 0 || dynamic >= op.shape.rank()) return std::nullopt;
  sizes[dynamic] = 1;
  const int64_t elements = op.operand(0).shape().element_count(), others = product(sizes);
  if (others <= 0 || elements % others != 0) return std::nullopt;
  sizes[dynamic] = elements / others;
  return Shape::array(op.shape.type(), sizes);
}

// A gather or dynamic-slice that takes a whole dimension takes what there is of it.
void cut_slice_sizes(Attributes& attributes, const Shape& operand) {
  for (const Attr key : {Attr::kSliceSizes, Attr::kDynamicSliceSizes}) {
    Ints sizes = attributes.ints(key);
    if (sizes.empty()) continue;
    std::ranges::transform(sizes, operand.dimensions(), sizes.begin(), std::ranges::min);
    attributes.set(list_attribute(key, sizes));
  }
}

// Asks the verifier's rule, in a module that has only shapes.
std::optional<Shape> inferred_shape(const Operation& op, std::span<const Value> operands) {
  Module stage;
  const auto add_parameter = [&](ComputationId computation, const Shape& shape) {
    const auto number = static_cast<int32_t>(stage.size(computation));
    return stage.add(computation,
                     {.opcode = Opcode::kParameter, .shape = shape, .parameter_number = number});
  };
  Instruction instruction = op.instruction;
  for (ComputationId& callee : instruction.callees) {
    const ComputationId signature = stage.add(Computation{});
    for (const InstructionId parameter : op.module.parameters(callee))
      add_parameter(signature, op.module[parameter].shape);
    const Shape& result = op.module[op.module[callee].root].shape;
    stage.set_root(signature,
                   stage.add(signature, {.opcode = Opcode::kCustomCall, .shape = result}));
    callee = signature;
  }
  const ComputationId caller = stage.add(Computation{});
  for (size_t i = 0; i < operands.size(); ++i) {
    const Shape& shape = operands[i].array().shape();
    instruction.operands[i] = add_parameter(caller, Shape::array(shape.type(), shape.dimensions()));
  }
  cut_slice_sizes(instruction.attributes, operands[0].array().shape());
  try {
    return infer_shape(stage, instruction);
  } catch (const Error&) {
    return std::nullopt;
  }
}

int64_t checked_size(const Literal& size, int64_t bound) {
  const int64_t value = size.integer(0);
  if (value >= 0 && (value <= bound || bound == Shape::kUnbounded)) return value;
  throw Error("the size " + std::to_string(value) + " is outside the bounds of its dimension");
}

}  // namespace

Value run_dynamic(Kernel kernel, const Operation& op) {
  const Opcode opcode = op.instruction.opcode;
  std::vector<Value> operands(op.operands.begin(), op.operands.end());
  for (size_t i = 0; i < operands.size(); ++i) {
    const Shape& declared = op.declared_operand(i);
    if (declared.rank() == 0 || op.operand(i).shape().rank() > 0) continue;
    claim(op.budget, declared);  // A broadcast that the plan left out.
    operands[i] = Value::own(filled(declared, op.operand(i)), op.budget);
  }
  const std::vector<Value> uncut = operands;
  if (has_operands_in_step(opcode)) cut_to_common_sizes(op, operands);
  std::optional<Shape> shape;
  if (opcode == Opcode::kBroadcast) {
    shape = broadcast_shape(op);
  } else {
    shape = opcode == Opcode::kReshape ? reshape_shape(op) : inferred_shape(op, operands);
  }
  if (!shape) {
    // It reads past the run-time sizes, where HLO allows any value.
    for (size_t i = 0; i < operands.size(); ++i)
      operands[i] = with_sizes(op, uncut[i], op.declared_operand(i).dimensions());
    shape = op.shape;
  } else if (op.shape.is_array()) {
    shape = shape->with_type(op.shape.type());
  }
  return run_kernel(kernel,
                    {op.interpreter, op.module, op.budget, op.instruction, *shape, operands});
}

Literal run_dynamic_reshape(const Operation& op) {
  Ints sizes;
  for (int64_t d = 0; d < op.shape.rank(); ++d)
    sizes.push_back(checked_size(op.operand(d + 1), op.shape.dimension(d)));
  const Shape shape = Shape::array(op.shape.type(), sizes);
  op.budget.spend(static_cast<double>(shape.element_count()));
  op.budget.require(value_bytes(op.operand(0).shape()) + 2 * value_bytes(shape));
  const Literal flat = convert_array(
      op.operand(0), Shape::array(shape.type(), {op.operand(0).shape().element_count()}));
  return convert_array(resized(flat, Ints{shape.element_count()}), shape);
}

Literal run_get_dimension_size(const Operation& op) {
  Literal size(op.shape);
  size.set_integer(0, op.operand(0).shape().dimension(op.ints(Attr::kDimensions)[0]));
  return size;
}

Literal run_set_dimension_size(const Operation& op) {
  const int64_t dimension = op.ints(Attr::kDimensions)[0];
  Ints sizes = op.operand(0).shape().dimensions();
  sizes[dimension] = checked_size(op.operand(1), op.shape.dimension(dimension));
  const Shape shape = Shape::array(op.shape.type(), sizes);
  op.budget.spend(static_cast<double>(shape.element_count()));
  op.budget.require(value_bytes(shape));
  return resized(op.operand(0), sizes);
}

}  // namespace hlod::eval
