#include "analysis/flow/elementwise.h"

#include <algorithm>

#include "analysis/flow/reach.h"

namespace hlod {
namespace {

bool is_elementwise(const Module& module, Use use) {
  const Instruction& user = module[use.user];
  switch (user.opcode) {
    case Opcode::kCopy:
    case Opcode::kMap:
    case Opcode::kRng:
      return true;
    case Opcode::kDynamicUpdateSlice:
      return use.index == 0;
    case Opcode::kBitcastConvert:
      return bit_width(user.shape.type()) ==
             bit_width(module.operand(use.user, use.index).shape.type());
    default:
      return info(user.opcode).is(OpcodeInfo::kElementwise);
  }
}

bool has_fused_body(const Instruction& instruction) {
  return instruction.opcode == Opcode::kFusion && !instruction.callees.empty();
}

}  // namespace

bool Elementwise::on_operand(Use use) {
  if (has_fused_body(module_[use.user])) analyze(module_[use.user].callees[0]);
  return readers_through(use) == Readers::kElementwise;
}

bool Elementwise::on_operand_of_each_output(Use fusion) {
  if (has_fused_body(module_[fusion.user])) analyze(module_[fusion.user].callees[0]);
  return readers_through(fusion) != Readers::kOther;
}

Elementwise::Readers Elementwise::readers_through(Use use) const {
  const Instruction& user = module_[use.user];
  if (user.opcode == Opcode::kTuple) return Readers::kElementwiseOrTuples;
  if (!has_fused_body(user)) {
    return is_elementwise(module_, use) ? Readers::kElementwise : Readers::kOther;
  }
  const auto body = bodies_.find(user.callees[0]);
  if (body == bodies_.end()) return Readers::kOther;
  const auto parameter = body->second.find(use.index);
  return parameter != body->second.end() ? parameter->second : Readers::kOther;
}

// Nested fusions first.
void Elementwise::analyze(ComputationId body) {
  if (bodies_.contains(body)) return;
  std::vector<ComputationId> unknown = reach(body, [&](ComputationId outer, auto add) {
    for (InstructionId site : calls_.call_sites(outer)) {
      const Instruction& caller = module_[site];
      if (has_fused_body(caller) && !bodies_.contains(caller.callees[0])) add(caller.callees[0]);
    }
  });
  std::ranges::sort(unknown, {}, [&](ComputationId id) { return module_.order(id); });
  for (ComputationId id : unknown) analyze_one(id);
}

// One pass from the end answers for every parameter.
void Elementwise::analyze_one(ComputationId body) {
  absl::flat_hash_map<InstructionId, Readers> readers_of;
  absl::flat_hash_map<int64_t, Readers> parameters;
  for (InstructionId id = module_.last(body); id; id = module_.previous(id)) {
    Readers worst = Readers::kElementwise;
    for (const Use& use : module_.uses(id)) {
      Readers direct = readers_through(use);
      // XLA looks into no tuple that a nested fusion returns.
      if (has_fused_body(module_[use.user]) && direct != Readers::kElementwise) {
        direct = Readers::kOther;
      }
      worst = std::max({worst, direct, readers_of[use.user]});
    }
    readers_of[id] = worst;
    if (module_[id].opcode == Opcode::kParameter) parameters[module_[id].parameter_number] = worst;
  }
  bodies_[body] = std::move(parameters);
}

}  // namespace hlod
