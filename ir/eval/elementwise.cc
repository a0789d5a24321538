// Kernels that compute each element from the same element of the operands, or from its index.
#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "ir/eval/indexing.h"
#include "ir/eval/kernels/lanes.h"
#include "ir/eval/operation.h"
#include "ir/eval/scalar_function.h"

namespace hlod::eval {

Literal run_elementwise(const Operation& op) {
  constexpr size_t kMost = ScalarOperation::kMaxOperands;
  const size_t count = op.operands.size();
  const int64_t elements = op.shape.element_count(), width = byte_width(op.shape.type());
  std::array<ElementType, kMost> types{};
  ScalarOperation::Operands data{};
  std::array<int64_t, kMost> strides{};
  std::array<std::vector<std::byte>, kMost> repeated;
  for (size_t i = 0; i < count; ++i) {
    const Literal& operand = op.operand(i);
    types[i] = operand.shape().type();
    data[i] = operand.bytes().data();
    strides[i] = byte_width(types[i]);
    if (operand.shape().rank() > 0 || elements == 1) continue;
    repeated[i].resize(std::min(kLanes, elements) * strides[i]);
    with_word(byte_width(types[i]), [&]<typename Word>(Word) {
      std::fill_n(as<Word>(repeated[i].data()), std::min(kLanes, elements), *as<Word>(data[i]));
    });
    data[i] = repeated[i].data();
    strides[i] = 0;
  }
  const ScalarOperation operation(op.instruction.opcode, op.attributes(),
                                  std::span(types).first(count), op.shape.type());

  size_t reused = 0;
  while (reused < count && !op.can_take_operand(reused, op.shape)) ++reused;
  Literal result = reused < count ? op.take_operand(reused, op.shape) : op.unset_array(op.shape);
  const double nanoseconds = info(op.instruction.opcode).is(OpcodeInfo::kTranscendental) ? 5 : 0.5;
  for_each_range(elements, nanoseconds, [&](int64_t begin, int64_t end) {
    alignas(16) Lanes<std::array<std::byte, 16>> scratch;
    for (int64_t i = begin; i < end; i += kLanes) {
      const int64_t lanes = std::min(kLanes, end - i);
      const auto at = [&](size_t k) {
        return k < count ? data[k] + i * strides[k] : data[0] + i * strides[0];
      };
      std::byte* out = &result.bytes()[i * width];
      operation({at(0), at(1), at(2)},
                reused < count ? reinterpret_cast<std::byte*>(scratch.data()) : out, lanes);
      if (reused < count) std::memcpy(out, scratch.data(), lanes * width);
    }
  });
  return result;
}

Literal run_map(const Operation& op) {
  const OperandArrays inputs(op, 0, op.operands.size());
  const int64_t elements = op.shape.element_count(), width = byte_width(op.shape.type());
  ScalarFunction function(op, op.instruction.callees[0], inputs.types, {op.shape.type()}, elements);
  Literal result(op.shape);
  for (int64_t i = 0; i < elements; i += kLanes) {
    const int64_t lanes = std::min(kLanes, elements - i);
    for (size_t k = 0; k < inputs.size(); ++k) function.load(k, inputs.data[k], i, lanes);
    function.call(lanes);
    std::memcpy(&result.bytes()[i * width], function.result(0), lanes * width);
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
