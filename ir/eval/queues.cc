// infeed, outfeed, send and recv.
#include <string>

#include "ir/eval/interpreter.h"
#include "ir/eval/operation.h"

namespace hlod::eval {
namespace {

std::string channel(const Operation& op, const std::string& direction) {
  return direction + "." + std::to_string(op.attributes().integer(Attr::kChannelId));
}

}  // namespace

// The forms from before tokens differ only in what their shapes leave out.
Value run_queue_operation(const Operation& op) {
  EvaluationContext& context = op.interpreter.context();
  const auto take = [&](const std::string& queue, const Shape& shape) {
    return Value::own(context.take(queue, shape), op.budget);
  };
  const auto put = [&](const std::string& queue) {
    context.put(queue, op.operands[0].to_literal(op.declared_operand(0), op.budget));
  };
  switch (op.instruction.opcode) {
    case Opcode::kInfeed:
      return op.operands.empty() ? take("infeed", op.shape)
                                 : with_context(op, {take("infeed", op.output(0))});
    case Opcode::kOutfeed:
      put("outfeed");
      return zeros(op, op.shape);
    case Opcode::kSend:
      put(channel(op, "send"));
      return with_context(op, {op.operands[0]});
    case Opcode::kRecv:
      return with_context(op, {take(channel(op, "recv"), op.output(0))});
    case Opcode::kRecvDone: {
      const Value& recv = op.operands[0];
      if (!recv.is_tuple() || recv.elements().empty())
        throw Error("its operand is not that of a recv");
      const bool has_token = recv.elements().size() > 2;
      return has_token ? with_context(op, {recv.element(0)}) : recv.element(0);
    }
    default:
      return zeros(op, op.shape);
  }
}

}  // namespace hlod::eval
