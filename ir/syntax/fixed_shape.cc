#include "ir/syntax/fixed_shape.h"

namespace hlod {

using enum Opcode;

bool may_have_fixed_shape(Opcode opcode) {
  return opcode == kAddDependency || opcode == kAfterAll || opcode == kInfeed ||
         opcode == kOutfeed || opcode == kRecv || opcode == kRecvDone || opcode == kSend ||
         opcode == kSendDone;
}

std::optional<Shape> fixed_shape(const Module& module, const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const size_t arity = instruction.operands.size();
  const Shape token = Shape::token();
  if (opcode == kAfterAll || (opcode == kOutfeed && arity == 2)) return token;
  if (arity == 0) return std::nullopt;
  const Shape& operand = module[instruction.operands[0]].shape;
  if (operand.is_unknown()) return std::nullopt;

  const Shape context = Shape::scalar(ElementType::kU32);
  if (opcode == kAddDependency) return operand;
  if (opcode == kSend && arity == 2) return Shape::tuple({operand, context, token});
  if (operand.tuple_size() == 3) {
    if (opcode == kSendDone) return token;
    if (opcode == kRecvDone) return Shape::tuple({operand.element(0), token});
  }
  if (instruction.shape.tuple_size() > 0 && arity == 1) {
    const Shape& data = instruction.shape.element(0);
    if (opcode == kRecv) return Shape::tuple({data, context, token});
    if (opcode == kInfeed) return Shape::tuple({data, token});
  }
  return std::nullopt;
}

}  // namespace hlod
