#include "daemon/reports/attribution.h"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

namespace hlod {
namespace {

constexpr auto kFrameworkFolders = std::to_array<std::string_view>(
    {"jax/_src/", "jax/experimental/", "flax/core/", "flax/linen/", "flax/nnx/", "haiku/_src/",
     "optax/_src/", "optax/transforms/", "equinox/nn/", "torch/nn/", "tensorflow/python/"});
constexpr auto kInstalledFolders = std::to_array<std::string_view>(
    {"site-packages/", "dist-packages/", "/lib/python3", "<frozen "});

bool has_any(std::string_view text, std::span<const std::string_view> pieces) {
  return std::ranges::any_of(
      pieces, [&](std::string_view piece) { return text.find(piece) != std::string_view::npos; });
}

// The user's model may itself be an installed package.
std::optional<SourceFrame> users_frame(const std::vector<SourceFrame>& stack) {
  if (stack.empty()) return std::nullopt;
  return *std::ranges::min_element(stack, {}, [](const SourceFrame& frame) {
    if (has_any(frame.file, kFrameworkFolders)) return 2;
    return has_any(frame.file, kInstalledFolders) ? 1 : 0;
  });
}

bool moves_its_operand(const Module& module, const Instruction& instruction) {
  const bool is_fusion = instruction.opcode == Opcode::kFusion;
  const Opcode opcode =
      is_fusion ? module[module[instruction.callees[0]].root].opcode : instruction.opcode;
  return opcode == Opcode::kCopy || opcode == Opcode::kCopyStart ||
         opcode == Opcode::kGetTupleElement || name_of(opcode).ends_with("-done");
}

// Whether any instruction has one of these fields in its metadata. Those lend to themselves.
bool find_lenders(const Module& module, std::span<const std::string_view> fields,
                  std::vector<InstructionId>& lenders) {
  bool found = false;
  for (const ComputationId computation : module.computations()) {
    for (const InstructionId id : module.instructions(computation)) {
      if (!has_any(module[id].attributes.text(Attr::kMetadata), fields)) continue;
      lenders[id.index] = id;
      found = true;
    }
  }
  return found;
}

}  // namespace

Attribution::Attribution(const Module& module)
    : module_(module), lenders_(module.instruction_capacity()) {
  constexpr auto kSource = std::to_array<std::string_view>({"stack_frame_id=", "source_file="});
  constexpr auto kName = std::to_array<std::string_view>({"op_name="});
  if (!find_lenders(module, kSource, lenders_) && !find_lenders(module, kName, lenders_)) return;
  inherit_from_operands(/*only_moves=*/true);
  inherit_from_users();
  inherit_from_operands(/*only_moves=*/false);
}

void Attribution::inherit_from_operands(bool only_moves) {
  for (const ComputationId computation : module_.computations()) {
    for (const InstructionId id : module_.instructions(computation)) {
      const Instruction& instruction = module_[id];
      InstructionId& lender = lenders_[id.index];
      // A tuple's operands have nothing to do with each other.
      if (lender || instruction.opcode == Opcode::kTuple) continue;
      if (instruction.opcode == Opcode::kFusion) {
        const InstructionId root = module_[instruction.callees[0]].root;
        const bool has_several =
            module_[root].opcode == Opcode::kTuple && !module_[root].operands.empty();
        lender = lenders_[(has_several ? module_[root].operands[0] : root).index];
      }
      if (only_moves && !moves_its_operand(module_, instruction)) continue;
      for (const InstructionId operand : instruction.operands) {
        if (!lender) lender = lenders_[operand.index];
      }
    }
  }
}

// Backwards, so that users and callers come first, and the earliest of them has the last word.
void Attribution::inherit_from_users() {
  std::vector<InstructionId> of_user(lenders_.size()), of_caller(module_.computation_capacity());
  for (ComputationId computation = module_.last_computation(); computation;
       computation = module_.previous(computation)) {
    for (InstructionId id = module_.last(computation); id; id = module_.previous(id)) {
      const Instruction& instruction = module_[id];
      if (instruction.opcode == Opcode::kParameter && computation == module_.entry()) continue;
      InstructionId& lender = lenders_[id.index];
      if (!lender) lender = of_user[id.index];
      if (!lender) lender = of_caller[computation.index];
      if (!lender) continue;
      for (const InstructionId operand : instruction.operands) of_user[operand.index] = lender;
      for (const ComputationId callee : instruction.callees) of_caller[callee.index] = lender;
    }
  }
}

std::string Attribution::op_name_of(InstructionId id) const {
  std::string own = op_name(module_[id]);
  const InstructionId lender = lenders_[id.index];
  return own.empty() && lender ? op_name(module_[lender]) : own;
}

const std::optional<SourceFrame>& Attribution::source_of(InstructionId id) {
  const InstructionId lender = lenders_[id.index];
  const auto [found, is_new] = sources_.try_emplace(
      std::string(lender ? module_[lender].attributes.text(Attr::kMetadata) : ""));
  if (is_new && lender) found->second = users_frame(source_stack(module_, lender));
  return found->second;
}

}  // namespace hlod
