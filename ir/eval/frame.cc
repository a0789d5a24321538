#include "ir/eval/frame.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/eval/kernels/lanes.h"

namespace hlod::eval {
namespace {

bool is_as_declared(const Value& value, const Shape& declared) {
  if (value.is_tuple())
    return declared.is_tuple() && std::ssize(value.elements()) == declared.tuple_size();
  const Shape& shape = value.array().shape();
  return shape.type() == declared.type() && shape.rank() == declared.rank();
}

}  // namespace

Frame::Frame(const Plan& plan, std::span<Value> arguments)
    : plan_(plan), arguments_(arguments), slots_(plan.steps.size()) {}

void Frame::take_short_cuts(Budget& budget) {
  for (; step_ < plan_.steps.size(); ++step_) {
    const Plan::Step& step = plan_.steps[step_];
    if (step.short_cut == Plan::ShortCut::kNone) return;
    const Inputs inputs = Inputs(plan_.inputs).subspan(input_, step.input_count);
    if (!take_short_cut(step, inputs, slots_[step_], budget)) return;
    budget.spend(kStepsPerInstruction + static_cast<double>(inputs.size()));
    for (const Plan::Input input : inputs) {
      if (input.is_last_use) slots_[input.slot] = {};
    }
    input_ += inputs.size();
  }
}

bool Frame::take_short_cut(const Plan::Step& step, Inputs inputs, Value& result, Budget& budget) {
  using enum Plan::ShortCut;
  const Shape& declared = step.instruction->shape;
  switch (step.short_cut) {
    case kArgument:
      if (!is_as_declared(arguments_[step.index], declared)) return false;
      result = std::move(arguments_[step.index]);
      return true;
    case kConstant:
      result = Value::borrow(*step.instruction->literal);
      return true;
    case kElement:
      if (!is_as_declared(slots_[inputs[0].slot].element(step.index), declared)) return false;
      result = slots_[inputs[0].slot].element(step.index);
      return true;
    case kLanes:
      return compute_lanes(step, inputs, result, budget);
    case kScalar:
      result = use(inputs[0]);
      return true;
    case kTuple: {
      std::vector<Value> elements(inputs.size());
      for (size_t i = 0; i < inputs.size(); ++i) elements[i] = use(inputs[i]);
      result = Value::tuple(std::move(elements));
      return true;
    }
    case kNone:
      break;
  }
  return false;
}

bool Frame::compute_lanes(const Plan::Step& step, Inputs inputs, Value& result, Budget& budget) {
  const Shape& shape = step.instruction->shape;
  const int64_t count = shape.element_count();
  ScalarOperation::Operands operands;
  operands.fill(slots_[inputs[0].slot].array().bytes().data());
  Value* reusable = nullptr;
  for (size_t i = 0; i < inputs.size(); ++i) {
    Value& value = slots_[inputs[i].slot];
    if (value.array().shape().element_count() != count) return false;
    operands[i] = value.array().bytes().data();
    if (inputs[i].is_last_use && value.exclusive_array() && value.array().shape() == shape)
      reusable = &value;
  }
  alignas(16) std::byte computed[kLanes * sizeof(Complex)];
  try {
    plan_.operations[step.index](operands, computed, count);
    result = reusable ? std::move(*reusable) : Value::own(Literal(shape), budget);
  } catch (const Error&) {
    return false;  // The long way fails too, and says where.
  }
  const std::span<std::byte> bytes = result.exclusive_array()->bytes();
  std::copy_n(computed, bytes.size(), bytes.data());
  budget.spend(static_cast<double>(count));
  return true;
}

Value Frame::use(Plan::Input input) {
  if (input.is_last_use) return std::move(slots_[input.slot]);
  return slots_[input.slot];
}

const Plan::Step* Frame::next() {
  if (step_ == plan_.steps.size()) return nullptr;
  const Plan::Step& step = plan_.steps[step_];
  if (step.short_cut == Plan::ShortCut::kArgument)
    operands_.push_back(std::move(arguments_[step.index]));
  for (uint32_t i = 0; i < step.input_count; ++i) operands_.push_back(use(plan_.inputs[input_++]));
  return &step;
}

void Frame::finish_step(Value result) {
  if (plan_.steps[step_].is_used) slots_[step_] = std::move(result);
  operands_.clear();
  ++step_;
}

Value Frame::take_result() { return std::move(slots_[plan_.root_slot]); }

}  // namespace hlod::eval
