#include "ir/eval/plan.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <string>
#include <utility>

#include "ir/core/limits.h"
#include "support/error.h"
#include "support/reversed.h"

namespace hlod::eval {

CallDepth::CallDepth(int& depth) : depth_(depth) {
  if (depth_ > limits::kCallDepth)
    throw Error("calls nest more than " + std::to_string(limits::kCallDepth) + " deep");
  ++depth_;
}

const Plan& Plans::of(ComputationId computation) {
  if (const auto known = plans_.find(computation); known != plans_.end()) return known->second;
  const CallDepth depth(depth_);
  Plan plan = make(computation);
  return plans_[computation] = std::move(plan);
}

bool Plans::calls_collectives(const Instruction& instruction) {
  return std::ranges::any_of(instruction.callees,
                             [&](ComputationId callee) { return of(callee).has_collectives; });
}

Plan Plans::make(ComputationId computation) {
  Plan plan;
  const InstructionId root = module_[computation].root;
  if (!root) throw Error("%" + module_[computation].name + " has no instructions");
  // Going backwards, the first use met is the last, and slots are not yet known: inputs hold ids.
  absl::flat_hash_map<InstructionId, uint32_t> slots = {{root, 0}};
  for (InstructionId id = module_.last(computation); id; id = module_.previous(id)) {
    const Instruction& instruction = module_[id];
    const bool is_used = slots.contains(id);
    if (!is_used && !effects_.of(instruction)) continue;
    plan.has_collectives |=
        info(instruction.opcode).is(OpcodeInfo::kCollective) || calls_collectives(instruction);
    plan.steps.push_back(
        {id, instruction.opcode == Opcode::kParameter ? instruction.parameter_number : -1,
         static_cast<uint32_t>(instruction.operands.size()), is_used});
    for (const InstructionId operand : reversed(instruction.operands))
      plan.inputs.push_back({operand.index, slots.try_emplace(operand).second});
  }
  std::ranges::reverse(plan.steps);
  std::ranges::reverse(plan.inputs);
  for (uint32_t slot = 0; slot < plan.steps.size(); ++slot) slots[plan.steps[slot].id] = slot;
  for (Plan::Input& input : plan.inputs) input.slot = slots[InstructionId{input.slot}];
  plan.root_slot = slots[root];
  return plan;
}

Frame::Frame(const Plan& plan, std::vector<Value> arguments)
    : plan_(plan), arguments_(std::move(arguments)), slots_(plan.steps.size()) {}

InstructionId Frame::next() {
  if (step_ == plan_.steps.size()) return {};
  const Plan::Step& step = plan_.steps[step_];
  if (step.parameter_number >= 0) operands_.push_back(std::move(arguments_[step.parameter_number]));
  for (uint32_t i = 0; i < step.input_count; ++i) {
    const auto [slot, is_last_use] = plan_.inputs[input_++];
    operands_.push_back(is_last_use ? std::move(slots_[slot]) : slots_[slot]);
  }
  return step.id;
}

void Frame::finish_step(Value result) {
  if (plan_.steps[step_].is_used) slots_[step_] = std::move(result);
  operands_.clear();
  ++step_;
}

Value Frame::take_result() { return std::move(slots_[plan_.root_slot]); }

}  // namespace hlod::eval
