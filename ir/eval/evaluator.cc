#include "ir/eval/evaluator.h"

#include <string>
#include <utility>
#include <vector>

#include "ir/eval/interpreter.h"

namespace hlod {
namespace {

using eval::Interpreter;
using eval::Value;

Value checked_input(const Literal& value, const Instruction& definition) {
  if (value.is_elided())
    throw Error("the dump left out the value of %" + definition.name + ", as {...}");
  if (!fits(value.shape(), definition.shape)) {
    throw Error("%" + definition.name + " is " + definition.shape.text_without_layout() +
                ", but its value is " + value.shape().text_without_layout());
  }
  return Value::borrow(value);
}

void check_count(size_t given, size_t wanted, const std::string& name) {
  if (given == wanted) return;
  throw Error("%" + name + " takes " + std::to_string(wanted) + " values, not " +
              std::to_string(given));
}

Literal evaluate_one(const Module& module, InstructionId id,
                     std::span<const Literal* const> operands, EvaluationContext& context,
                     Interpreter::Mode mode) {
  const Instruction& instruction = module[id];
  if (instruction.opcode == Opcode::kParameter) {
    throw EvaluationError(id, "parameter %" + instruction.name + " has no value of its own");
  }
  check_count(operands.size(), instruction.operands.size(), instruction.name.str());
  Interpreter interpreter(module, context, mode);
  std::vector<Value> values;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Instruction& operand = module.operand(id, i);
    values.push_back(interpreter.as_declared(checked_input(*operands[i], operand), operand));
  }
  Literal result = interpreter.apply(id, values).to_literal(instruction.shape, context.budget());
  if (!equal_ignoring_layout(result.shape(), instruction.shape)) {
    throw EvaluationError(id, "%" + instruction.name + " has a dynamic dimension below its bound");
  }
  context.budget().check_steps();
  return result;
}

}  // namespace

bool fits(const Shape& value, const Shape& declared) {
  const bool same_kind =
      value.type() == declared.type() || (is_float(value.type()) && is_float(declared.type()));
  if (!same_kind || value.rank() != declared.rank() || value.tuple_size() != declared.tuple_size())
    return false;
  for (int64_t d = 0; d < value.rank(); ++d) {
    const int64_t size = value.dimension(d), bound = declared.dimension(d);
    if (size != bound && bound != Shape::kUnbounded && !(declared.is_dynamic(d) && size < bound))
      return false;
  }
  for (int64_t i = 0; i < value.tuple_size(); ++i) {
    if (!fits(value.element(i), declared.element(i))) return false;
  }
  return true;
}

Literal evaluate(const Module& module, ComputationId computation,
                 std::span<const Literal> arguments, EvaluationContext& context) {
  const std::span<const InstructionId> parameters = module.parameters(computation);
  check_count(arguments.size(), parameters.size(), module[computation].name);
  std::vector<Value> values;
  for (size_t i = 0; i < arguments.size(); ++i)
    values.push_back(checked_input(arguments[i], module[parameters[i]]));
  Value result = Interpreter(module, context).call(computation, values);
  context.budget().check_steps();
  return std::move(result).to_literal(module[module[computation].root].shape, context.budget());
}

Literal evaluate(const Module& module, ComputationId computation,
                 std::span<const Literal> arguments, EvaluationLimits limits) {
  EvaluationContext context(std::move(limits));
  return evaluate(module, computation, arguments, context);
}

Literal evaluate_instruction(const Module& module, InstructionId id,
                             std::span<const Literal* const> operands, EvaluationContext& context) {
  return evaluate_one(module, id, operands, context, Interpreter::Mode::kAnything);
}

Literal evaluate_instruction(const Module& module, InstructionId id,
                             std::span<const Literal* const> operands, EvaluationLimits limits) {
  EvaluationContext context(std::move(limits));
  return evaluate_one(module, id, operands, context, Interpreter::Mode::kPureOnly);
}

}  // namespace hlod
