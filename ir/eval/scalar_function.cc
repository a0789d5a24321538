#include "ir/eval/scalar_function.h"

#include <absl/container/flat_hash_map.h>

#include <utility>

#include "ir/eval/interpreter.h"

namespace hlod::eval {

OperandArrays::OperandArrays(const Operation& op, size_t first, size_t count) {
  for (size_t i = first; i < first + count; ++i) {
    types.push_back(op.operand(i).shape().type());
    readers.emplace_back(op.operand(i));
  }
}

ScalarFunction::ScalarFunction(const Operation& op, ComputationId computation,
                               std::vector<ElementType> argument_types,
                               std::vector<ElementType> result_types)
    : op_(op),
      computation_(computation),
      argument_count_(argument_types.size()),
      types_(std::move(argument_types)),
      result_types_(std::move(result_types)),
      registers_(argument_count_),
      results_(result_types_.size()) {
  op.budget.spend(static_cast<double>(op.module.size(computation)));
  is_compiled_ = compile();
}

bool ScalarFunction::compile() {
  const Module& module = op_.module;
  absl::flat_hash_map<InstructionId, uint32_t> register_of;
  std::vector<uint32_t> inputs, outputs;
  for (const InstructionId id : module.instructions(computation_)) {
    const Instruction& instruction = module[id];
    const ElementType type = instruction.shape.type();
    inputs.clear();
    for (const InstructionId operand : instruction.operands) {
      if (!register_of.contains(operand)) return false;
      inputs.push_back(register_of[operand]);
    }
    if (instruction.opcode == Opcode::kTuple && module.is_root(id)) {
      outputs = inputs;
      continue;
    }
    if (!instruction.shape.is_scalar()) return false;
    if (instruction.opcode == Opcode::kParameter) {
      register_of[id] = converted(instruction.parameter_number, type);
    } else if (instruction.opcode == Opcode::kConstant && !instruction.literal->is_elided()) {
      register_of[id] = add_register(type, ElementReader(*instruction.literal)[0]);
    } else if (ScalarOperation::handles(instruction.opcode)) {
      register_of[id] = add_step(instruction.opcode, instruction.attributes, inputs, type);
    } else {
      return false;
    }
    if (module.is_root(id)) outputs = {register_of[id]};
  }
  for (size_t i = 0; i < outputs.size(); ++i)
    result_registers_.push_back(converted(outputs[i], result_types_[i]));
  return true;
}

uint32_t ScalarFunction::add_register(ElementType type, Element value) {
  types_.push_back(type);
  registers_.push_back(value);
  return registers_.size() - 1;
}

uint32_t ScalarFunction::add_step(Opcode opcode, const Attributes& attributes,
                                  std::span<const uint32_t> inputs, ElementType type) {
  std::vector<ElementType> input_types;
  for (const uint32_t input : inputs) input_types.push_back(types_[input]);
  Step step{ScalarOperation(opcode, attributes, input_types, type), {}, add_register(type)};
  std::ranges::copy(inputs, step.inputs.begin());
  steps_.push_back(step);
  return step.output;
}

uint32_t ScalarFunction::converted(uint32_t source, ElementType type) {
  return types_[source] == type ? source : add_step(Opcode::kConvert, {}, {&source, 1}, type);
}

void ScalarFunction::call() {
  if (!is_compiled_) return interpret();
  op_.budget.spend(static_cast<double>(steps_.size() + 1));
  for (const Step& step : steps_) {
    const auto [a, b, c] = step.inputs;
    registers_[step.output] = step.operation({registers_[a], registers_[b], registers_[c]});
  }
  for (size_t i = 0; i < results_.size(); ++i) results_[i] = registers_[result_registers_[i]];
}

void ScalarFunction::interpret() {
  std::vector<Value> arguments;
  for (size_t i = 0; i < argument_count_; ++i) {
    Literal scalar(Shape::scalar(types_[i]));
    ElementWriter(scalar).set(0, registers_[i]);
    arguments.push_back(Value::own(std::move(scalar), op_.budget));
  }
  const Value value = op_.interpreter.call(computation_, std::move(arguments));
  for (size_t i = 0; i < results_.size(); ++i) {
    const Literal& scalar = (value.is_tuple() ? value.element(i) : value).array();
    results_[i] =
        convert_element(ElementReader(scalar)[0], scalar.shape().type(), result_types_[i]);
  }
}

}  // namespace hlod::eval
