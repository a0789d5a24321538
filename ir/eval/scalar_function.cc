#include "ir/eval/scalar_function.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "ir/eval/interpreter.h"
#include "ir/eval/kernels/lanes.h"

namespace hlod::eval {
namespace {

constexpr int kMostInlinedDepth = 8;
constexpr size_t kMostRegisters = 4096;

// Whether a scalar keeps its bits, under whatever type.
bool keeps_bits(Opcode opcode, ElementType from, ElementType to) {
  if (opcode != Opcode::kBitcast && opcode != Opcode::kBitcastConvert) return false;
  return from == to || (bit_width(from) == bit_width(to) && bit_width(to) > 8);
}

}  // namespace

OperandArrays::OperandArrays(const Operation& op, size_t first, size_t count) {
  for (size_t i = first; i < first + count; ++i) {
    types.push_back(op.operand(i).shape().type());
    data.push_back(op.operand(i).bytes().data());
  }
}

ScalarFunction::ScalarFunction(const Operation& op, ComputationId computation,
                               const std::vector<ElementType>& argument_types,
                               std::vector<ElementType> result_types, int64_t lanes)
    : op_(op), computation_(computation), argument_count_(argument_types.size()) {
  Registers arguments;
  for (const ElementType type : argument_types) arguments.push_back(add_register(type));
  const std::optional<Registers> outputs = compile(computation, arguments, 0);
  is_compiled_ = outputs && outputs->size() == result_types.size();
  for (size_t i = 0; i < result_types.size(); ++i) {
    if (!is_compiled_) {
      results_.push_back(add_register(result_types[i]));
    } else if ((*outputs)[i] < argument_count_) {
      results_.push_back(add_step(nullptr, {&(*outputs)[i], 1}, result_types[i]));
    } else {
      results_.push_back(converted((*outputs)[i], result_types[i]));
    }
  }

  lanes = std::clamp<int64_t>(lanes, 1, kLanes);
  for (const Register& each : registers_)
    register_bytes_ = std::max<size_t>(register_bytes_, lanes * byte_width(each.type));
  storage_.resize(registers_.size() * register_bytes_);
  for (size_t i = 0; i < registers_.size(); ++i) {
    for (int64_t lane = 0; registers_[i].constant && lane < lanes; ++lane)
      ElementWriter(lanes_of(i), registers_[i].type).set(lane, *registers_[i].constant);
  }
}

// A value is its registers: one, or those of a flat tuple.
std::optional<ScalarFunction::Registers> ScalarFunction::compile(ComputationId computation,
                                                                 const Registers& arguments,
                                                                 int depth) {
  const Module& module = op_.module;
  op_.budget.spend(static_cast<double>(module.size(computation)));
  absl::flat_hash_map<InstructionId, Registers> values;
  for (const InstructionId id : module.instructions(computation)) {
    const Instruction& instruction = module[id];
    const Opcode opcode = instruction.opcode;
    const Shape& shape = instruction.shape;
    const bool is_flat_tuple =
        shape.is_tuple() && std::ranges::all_of(shape.elements(), &Shape::is_scalar);
    if ((!shape.is_scalar() && !is_flat_tuple) || has_unknown_parts(instruction) ||
        registers_.size() > kMostRegisters)
      return std::nullopt;
    Registers value;
    for (const InstructionId operand : instruction.operands) {
      if (module[operand].shape.is_tuple() != (opcode == Opcode::kGetTupleElement))
        return std::nullopt;
      value.insert(value.end(), values[operand].begin(), values[operand].end());
    }
    if (opcode == Opcode::kCall || opcode == Opcode::kFusion) {
      const auto results = depth < kMostInlinedDepth
                               ? compile(instruction.callees[0], value, depth + 1)
                               : std::nullopt;
      if (!results) return std::nullopt;
      value = *results;
    } else if (is_flat_tuple) {
      if (opcode != Opcode::kTuple) return std::nullopt;
    } else if (opcode == Opcode::kParameter) {
      value = {arguments[instruction.parameter_number]};
    } else if (opcode == Opcode::kGetTupleElement) {
      value = {value[instruction.attributes.integer(Attr::kIndex)]};
    } else if (opcode == Opcode::kConstant && !instruction.literal->is_elided()) {
      value = {add_register(shape.type(), ElementReader(*instruction.literal)[0])};
    } else if (ScalarOperation::handles(opcode) ||
               (value.size() == 1 && keeps_bits(opcode, registers_[value[0]].type, shape.type()))) {
      value = {add_step(&instruction, value, shape.type())};
    } else if (opcode != Opcode::kCopy && opcode != Opcode::kReshape &&
               opcode != Opcode::kBroadcast) {
      return std::nullopt;
    }
    if (!is_flat_tuple) value = {converted(value[0], shape.type())};
    values[id] = std::move(value);
  }
  return values[module[computation].root];
}

uint32_t ScalarFunction::add_register(ElementType type, std::optional<Element> constant) {
  registers_.push_back({type, constant});
  return registers_.size() - 1;
}

uint32_t ScalarFunction::add_step(const Instruction* source, std::span<const uint32_t> inputs,
                                  ElementType type) {
  std::vector<ElementType> types;
  for (const uint32_t input : inputs) types.push_back(registers_[input].type);
  const bool computes = source && ScalarOperation::handles(source->opcode);
  // A bitcast is a conversion from the type that it gives.
  if (source && !computes) types = {type};
  Step step{ScalarOperation(computes ? source->opcode : Opcode::kConvert,
                            computes ? source->attributes : Attributes(), types, type),
            source,
            {},
            add_register(type)};
  step.inputs.fill(inputs[0]);
  std::ranges::copy(inputs, step.inputs.begin());
  steps_.push_back(step);
  return step.output;
}

uint32_t ScalarFunction::converted(uint32_t source, ElementType type) {
  return registers_[source].type == type ? source : add_step(nullptr, {&source, 1}, type);
}

void ScalarFunction::load(size_t i, const std::byte* array, int64_t first, int64_t lanes) {
  const int64_t width = byte_width(registers_[i].type);
  std::memcpy(argument(i), array + first * width, lanes * width);
}

void ScalarFunction::call(int64_t lanes) {
  if (!is_compiled_) {
    for (int64_t lane = 0; lane < lanes; ++lane) interpret(lane);
    return;
  }
  op_.budget.spend(static_cast<double>(lanes * (std::ssize(steps_) + 1)));
  for (const Step& step : steps_) {
    const auto [a, b, c] = step.inputs;
    step.operation({lanes_of(a), lanes_of(b), lanes_of(c)}, lanes_of(step.output), lanes);
  }
}

void ScalarFunction::interpret(int64_t lane) {
  std::vector<Value> arguments;
  for (size_t i = 0; i < argument_count_; ++i) {
    Literal scalar(Shape::scalar(registers_[i].type));
    ElementWriter(scalar).set(0, ElementReader(argument(i), registers_[i].type)[lane]);
    arguments.push_back(Value::own(std::move(scalar), op_.budget));
  }
  const Value value = op_.interpreter.call(computation_, arguments);
  for (size_t i = 0; i < results_.size(); ++i) {
    const Literal& scalar = (value.is_tuple() ? value.element(i) : value).array();
    const ElementType type = registers_[results_[i]].type;
    ElementWriter(lanes_of(results_[i]), type)
        .set(lane, convert_element(ElementReader(scalar)[0], scalar.shape().type(), type));
  }
}

std::optional<ScalarFunction::SortKey> ScalarFunction::sort_key() {
  const auto root = std::ranges::find(steps_, results_[0], &Step::output);
  if (!is_compiled_ || root == steps_.end() || !root->source ||
      root->source->opcode != Opcode::kCompare)
    return std::nullopt;
  // Registers get the same number if they compute the same, from one side or from the other.
  absl::flat_hash_map<std::string, size_t> numbering;
  std::vector<size_t> numbers(registers_.size());
  std::vector<int> sides(registers_.size());
  const auto number = [&](uint32_t i, const std::string& text) {
    numbers[i] =
        numbering
            .try_emplace(absl::StrCat(static_cast<int>(registers_[i].type), text), numbering.size())
            .first->second;
  };
  for (uint32_t i = 0; i < registers_.size(); ++i) {
    if (const std::optional<Element>& value = registers_[i].constant)
      number(i, absl::StrCat("=", value->low, " ", value->high));
    if (i >= argument_count_) continue;
    number(i, absl::StrCat("#", i / 2));
    sides[i] = 1 << i % 2;
  }
  for (const Step& step : steps_) {
    std::string text = step.source ? std::string(name_of(step.source->opcode)) : "convert";
    for (const Attribute& attribute : step.source ? step.source->attributes : Attributes()) {
      if (!is_common_attribute(attribute.key())) absl::StrAppend(&text, " ", attribute.text());
    }
    for (const uint32_t input : step.inputs) {
      absl::StrAppend(&text, " ", numbers[input]);
      sides[step.output] |= sides[input];
    }
    number(step.output, text);
  }
  const uint32_t a = root->inputs[0], b = root->inputs[1];
  const std::string_view direction = root->source->attributes.text(Attr::kDirection);
  if (numbers[a] != numbers[b] || sides[a] * sides[b] != 2 ||
      (direction != "LT" && direction != "GT") || is_complex(registers_[a].type))
    return std::nullopt;
  return SortKey{lanes_of(sides[a] == 1 ? a : b), registers_[a].type,
                 (direction == "GT") == (sides[a] == 1),
                 root->source->attributes.text(Attr::kType) == "TOTALORDER"};
}

}  // namespace hlod::eval
