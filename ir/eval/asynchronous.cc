// async-start, async-update and async-done. Their state is the operands so far, the result as far
// as it is declared, and a context. The wrapped computation runs at the first step that has all
// its operands and declares its whole result.
#include <utility>
#include <vector>

#include "ir/eval/evaluator.h"
#include "ir/eval/interpreter.h"
#include "ir/eval/operation.h"

namespace hlod::eval {
namespace {

bool is_bound(const Module& module, ComputationId wrapped, const Shape& state) {
  return state.tuple_size() >= 2 &&
         state.element(0).tuple_size() == std::ssize(module.parameters(wrapped)) &&
         fits(module[module[wrapped].root].shape, state.element(1));
}

// None if the state has come through a loop or a call, as only one that is bound may.
ComputationId wrapped_computation(const Operation& op) {
  const Instruction* step = &op.instruction;
  for (; continues_async(step->opcode); step = &op.module[step->operands[0]]) op.budget.spend(1);
  return step->opcode == Opcode::kAsyncStart ? step->callees[0] : ComputationId{};
}

}  // namespace

bool runs_at_start(const Module& module, const Instruction& start) {
  return is_bound(module, start.callees[0], start.shape);
}

Value run_async_step(const Operation& op) {
  const Opcode opcode = op.instruction.opcode;
  const ComputationId wrapped = wrapped_computation(op);
  std::vector<Value> arguments(op.operands.begin(), op.operands.end());
  if (opcode != Opcode::kAsyncStart) {
    const Value& state = op.operands[0];
    if (!wrapped || is_bound(op.module, wrapped, op.declared_operand(0)))
      return opcode == Opcode::kAsyncDone ? state.element(1) : state;
    if (!state.element(0).is_tuple()) throw Error("its state does not hold its operands");
    const std::span<const Value> earlier = state.element(0).elements();
    arguments.insert(arguments.erase(arguments.begin()), earlier.begin(), earlier.end());
  }
  if (opcode == Opcode::kAsyncDone) {
    if (arguments.size() != op.module.parameters(wrapped).size())
      throw Error("some of its operands were never given");
    return op.interpreter.call(wrapped, arguments);
  }
  std::vector<Value> state = {Value::tuple(arguments)};
  if (is_bound(op.module, wrapped, op.shape))
    state.push_back(op.interpreter.call(wrapped, arguments));
  return with_context(op, std::move(state));
}

}  // namespace hlod::eval
