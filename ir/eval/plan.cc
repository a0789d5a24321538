#include "ir/eval/plan.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <utility>

#include "ir/core/limits.h"
#include "ir/eval/kernels/lanes.h"
#include "support/error.h"
#include "support/reversed.h"

namespace hlod::eval {
namespace {

bool takes_element(const Instruction& instruction) {
  return instruction.opcode == Opcode::kGetTupleElement;
}

// A tuple is taken apart at once, so that it keeps no element from being updated in place.
void add_with_its_elements(const Module& module, InstructionId id,
                           std::vector<InstructionId>& order) {
  order.push_back(id);
  for (const Use use : module.uses(id)) {
    if (takes_element(module[use.user])) add_with_its_elements(module, use.user, order);
  }
}

bool stays_scalar(const Module& module, InstructionId id) {
  const Instruction& broadcast = module[id];
  if (broadcast.opcode != Opcode::kBroadcast || module.is_root(id)) return false;
  const Shape& scalar = module.operand(id, 0).shape;
  return scalar.is_scalar() && scalar.type() == broadcast.shape.type() &&
         std::ranges::all_of(module.uses(id), [&](Use use) {
           return ScalarOperation::handles(module[use.user].opcode);
         });
}

bool is_one_run(const Module& module, const Instruction& instruction) {
  const Shape& shape = instruction.shape;
  const auto is_alike = [&](const Shape& other) {
    return other.is_array() && other.dynamic_mask() == 0 &&
           other.element_count() == shape.element_count();
  };
  return (ScalarOperation::handles(instruction.opcode) || instruction.opcode == Opcode::kReshape) &&
         is_alike(shape) && shape.element_count() > 0 && shape.element_count() <= kLanes &&
         std::ranges::all_of(instruction.operands,
                             [&](InstructionId id) { return is_alike(module[id].shape); });
}

ScalarOperation operation_of(const Module& module, const Instruction& instruction) {
  std::array<ElementType, ScalarOperation::kMaxOperands> types{};
  const size_t count = instruction.operands.size();
  for (size_t i = 0; i < count; ++i) types[i] = module[instruction.operands[i]].shape.type();
  return {instruction.opcode == Opcode::kReshape ? Opcode::kConvert : instruction.opcode,
          instruction.attributes, std::span(types).first(count), instruction.shape.type()};
}

// With the step's index.
std::pair<Plan::ShortCut, int64_t> short_cut_of(const Module& module, InstructionId id,
                                                std::vector<ScalarOperation>& operations) {
  using enum Plan::ShortCut;
  const Instruction& instruction = module[id];
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::kParameter) return {kArgument, instruction.parameter_number};
  if (has_unknown_parts(instruction)) return {kNone, 0};
  if (opcode == Opcode::kTuple) return {kTuple, 0};
  if (takes_element(instruction)) return {kElement, instruction.attributes.integer(Attr::kIndex)};
  if (opcode == Opcode::kConstant && !instruction.literal->is_elided() &&
      instruction.literal->shape() == instruction.shape)
    return {kConstant, 0};
  if (!is_one_run(module, instruction)) return {stays_scalar(module, id) ? kScalar : kNone, 0};
  operations.push_back(operation_of(module, instruction));
  return {kLanes, std::ssize(operations) - 1};
}

}  // namespace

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
  std::vector<InstructionId> order;
  for (const InstructionId id : module_.instructions(computation)) {
    if (!takes_element(module_[id])) add_with_its_elements(module_, id, order);
  }
  for (const InstructionId id : reversed(order)) {
    const Instruction& instruction = module_[id];
    const bool is_used = slots.contains(id);
    if (!is_used && !effects_.of(instruction)) continue;
    plan.has_collectives |=
        info(instruction.opcode).is(OpcodeInfo::kCollective) || calls_collectives(instruction);
    const auto [short_cut, index] = short_cut_of(module_, id, plan.operations);
    plan.steps.push_back({id, &instruction, short_cut, static_cast<int32_t>(index),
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

}  // namespace hlod::eval
