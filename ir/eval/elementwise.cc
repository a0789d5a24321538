// Kernels that compute each element from the same element of the operands, or from its index.
#include <vector>

#include "ir/eval/indexing.h"
#include "ir/eval/operation.h"
#include "ir/eval/scalar_function.h"

namespace hlod::eval {

Literal run_elementwise(const Operation& op) {
  const size_t count = op.operands.size();
  std::array<ElementType, ScalarOperation::kMaxOperands> types{};
  std::array<int64_t, ScalarOperation::kMaxOperands> steps{};
  for (size_t i = 0; i < count; ++i) {
    const Shape& shape = op.operand(i).shape();
    types[i] = shape.type();
    steps[i] = shape.rank() == 0 ? 0 : 1;  // As the bounds of clamp may be.
  }
  const ScalarOperation operation(op.instruction.opcode, op.attributes(),
                                  std::span(types).first(count), op.shape.type());
  const ElementReader a(op.operand(0)), b(op.operand(count > 1 ? 1 : 0)), c(op.operand(count - 1));
  Literal result(op.shape);
  const ElementWriter writer(result);
  for (int64_t i = 0; i < op.shape.element_count(); ++i) {
    writer.set(i, operation({a[i * steps[0]], b[i * steps[1]], c[i * steps[2]]}));
  }
  return result;
}

Literal run_map(const Operation& op) {
  const OperandArrays inputs(op, 0, op.operands.size());
  ScalarFunction function(op, op.instruction.callees[0], inputs.types, {op.shape.type()});
  Literal result(op.shape);
  const ElementWriter writer(result);
  for (int64_t i = 0; i < op.shape.element_count(); ++i) {
    for (size_t k = 0; k < inputs.size(); ++k) function.set_argument(k, inputs.readers[k][i]);
    function.call();
    writer.set(i, function.result(0));
  }
  return result;
}

Literal run_iota(const Operation& op) {
  const int64_t dimension = op.attributes().integer(Attr::kIotaDimension);
  const int64_t size = op.shape.dimension(dimension);
  Literal line(Shape::array(op.shape.type(), {size}));
  for (int64_t i = 0; i < size; ++i) line.set_integer(i, i);
  View view{0, Ints(op.shape.rank())};
  view.strides[dimension] = 1;
  return extract(line, view, op.shape);
}

}  // namespace hlod::eval
