#include "fusions.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "precedence.h"

namespace hlod::sdk {
namespace {

void sort_as_written(std::vector<Instruction>& instructions) {
  std::ranges::sort(instructions, [](Instruction a, Instruction b) { return a.precedes(b); });
}

// The parts with all that they depend on, in the order of the text.
std::vector<Instruction> cone_of(std::vector<Instruction> parts) {
  std::unordered_set<Instruction> seen(parts.begin(), parts.end());
  for (size_t i = 0; i < parts.size(); ++i) {
    for (const Instruction operand : parts[i].operands()) {
      if (seen.insert(operand).second) parts.push_back(operand);
    }
  }
  sort_as_written(parts);
  return parts;
}

// Whether the fusion would overwrite `part` in place if that were a parameter.
bool is_updated_by_root(Instruction part) {
  return std::ranges::any_of(part.uses(), [](const Use& use) {
    const Instruction user = use.user;
    if (user.is(Opcode::kBitcast)) return is_updated_by_root(user);
    if (user.is(Opcode::kScatter)) return true;
    if (!user.is(Opcode::kDynamicUpdateSlice) || use.operand != 0) return false;
    return user.is_root() || std::ranges::any_of(user.users(), [](Instruction next) {
             return next.is(Opcode::kBitcast) || next.is(Opcode::kTuple);
           });
  });
}

bool is_small_read(Instruction part, int64_t array_bytes) {
  const bool shrinks = part.is(Opcode::kDynamicSlice) || part.is(Opcode::kSlice) ||
                       part.is(Opcode::kGather) || part.is(Opcode::kReduce);
  return shrinks && part.shape().is_array() && 2 * part.shape().byte_size() <= array_bytes &&
         !is_updated_by_root(part);
}

bool reads_many_for_one(Instruction part) {
  return part.is(Opcode::kReduce) || part.is(Opcode::kReduceWindow) || part.is(Opcode::kDot);
}

}  // namespace

bool is_loop_fusion(Instruction step) {
  return step.is(Opcode::kFusion) && step.text(Attr::kKind) == "kLoop" &&
         step.callee().call_count() == 1 && !step.has(Attr::kOutputToOperandAliasing) &&
         step.allows(Action::kRewrite);
}

Instruction operation_of(Instruction step) {
  return is_loop_fusion(step) ? step.callee().root() : step;
}

Instruction step_behind(Instruction step, Instruction part) {
  if (part.parent() == step.parent()) return part;
  return part.is(Opcode::kParameter) ? step.operand(part.parameter_number()) : Instruction{};
}

FusionBuilder::FusionBuilder(Instruction anchor, std::string_view stem)
    : anchor_(anchor),
      stem_(stem),
      body_(Module::of(anchor).add_computation(std::string(stem) + "_computation",
                                               anchor.parent())) {}

Instruction FusionBuilder::take(Instruction operand) {
  operands_.push_back(operand);
  return body().parameter(std::ssize(operands_) - 1, operand.shape());
}

Instruction FusionBuilder::finish(Instruction root) const {
  body_.set_root(root);
  const Instruction fusion =
      Builder(anchor_)
          .shaped(root.shape())
          .make(Opcode::kFusion, operands_, {Attribute::of_text(Attr::kKind, "kLoop")}, {body_});
  fusion.set_name(stem_);
  tidy_operands(fusion);
  return fusion;
}

Instruction fuse(Instruction update) {
  if (update.is(Opcode::kFusion)) return update;
  FusionBuilder builder(update, "fused_update");
  std::vector<Instruction> operands = update.operands();
  for (Instruction& operand : operands) operand = builder.take(operand);
  const Instruction fusion = builder.finish(builder.body().clone(update, operands));
  take_place_of(update, fusion);
  return fusion;
}

Instruction add_operand(Instruction fusion, Instruction operand) {
  std::vector<Instruction> operands = fusion.operands();
  const Instruction parameter =
      Builder(fusion.callee().first()).parameter(std::ssize(operands), operand.shape());
  operands.push_back(operand);
  fusion.set_operands(operands);
  return parameter;
}

void tidy_operands(Instruction fusion) {
  std::vector<Instruction> operands, kept, dropped;
  std::unordered_map<Instruction, Instruction> parameter_of;
  for (size_t i = 0; i < fusion.operand_count(); ++i) {
    const Instruction parameter = fusion.callee().parameter(static_cast<int64_t>(i));
    if (parameter.use_count() > 0 || parameter.is_root()) {
      const auto [first, is_new] = parameter_of.try_emplace(fusion.operand(i), parameter);
      if (is_new) {
        operands.push_back(fusion.operand(i));
        kept.push_back(parameter);
        continue;
      }
      parameter.replace_uses_with(first->second);
    }
    dropped.push_back(parameter);
  }
  if (dropped.empty()) return;
  for (const Instruction parameter : dropped) parameter.remove();
  int64_t number = 0;
  for (const Instruction parameter : kept) parameter.set_parameter_number(number++);
  fusion.set_operands(operands);
}

bool is_harmless_to_outline(Instruction part) {
  while (part.is(Opcode::kBitcast)) part = part.operand(0);
  return !part.is(Opcode::kDynamicUpdateSlice) && !part.is(Opcode::kScatter);
}

Instruction outline(Instruction fusion, Instruction part, std::string_view stem) {
  if (const Instruction step = step_behind(fusion, part)) return step;
  FusionBuilder builder(fusion, stem);
  std::unordered_map<Instruction, Instruction> twins;
  for (const Instruction original : cone_of({part})) {
    std::vector<Instruction> operands = original.operands();
    for (Instruction& operand : operands) operand = twins.at(operand);
    const Instruction outside = step_behind(fusion, original);
    twins[original] = outside ? builder.take(outside) : builder.body().clone(original, operands);
  }
  const Instruction step = builder.finish(twins.at(part));
  part.replace_uses_with(add_operand(fusion, step));
  part.remove_if_dead();
  return step;
}

std::optional<SmallReads> small_reads(Instruction fusion, Span<Instruction> parameters) {
  SmallReads reads;
  std::vector<Instruction> large = parameters;
  std::unordered_set<Instruction> seen(large.begin(), large.end());
  for (size_t i = 0; i < large.size(); ++i) {
    if (large[i].is_root()) return std::nullopt;
    for (const Instruction user : large[i].users()) {
      if (!seen.insert(user).second) continue;
      const bool is_small = !user.is_root() && is_small_read(user, large[0].shape().byte_size());
      (is_small ? reads.parts : large).push_back(user);
    }
  }
  sort_as_written(reads.parts);
  for (const Instruction part : reads.parts) reads.bytes += part.shape().byte_size();
  for (const Instruction part : cone_of(reads.parts)) {
    if (part.is(Opcode::kParameter)) reads.inputs.push_back(step_behind(fusion, part));
    if (part.has_side_effect() || part.has_control_edges()) return std::nullopt;
    // The rest of the fusion may need it too, and then it is computed twice.
    if (reads_many_for_one(part) && std::ranges::count(reads.parts, part) == 0) {
      reads.bytes += part.operand(0).shape().byte_size();
    }
  }
  return reads;
}

}  // namespace hlod::sdk
