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

bool has_source(const Instruction& instruction) {
  constexpr auto kFields = std::to_array<std::string_view>({"stack_frame_id=", "source_file="});
  return has_any(instruction.attributes.text(Attr::kMetadata), kFields);
}

bool has_op_name(const Instruction& instruction) {
  return instruction.attributes.text(Attr::kMetadata).find("op_name=") != std::string_view::npos;
}

bool any_instruction(const Module& module, bool (*has)(const Instruction&)) {
  for (const ComputationId computation : module.computations()) {
    for (const InstructionId id : module.instructions(computation)) {
      if (has(module[id])) return true;
    }
  }
  return false;
}

}  // namespace

bool Attribution::lends(InstructionId id) const {
  return has_source(module_[id]) || (fields_ == Fields::kName && has_op_name(module_[id]));
}

// In the order in which they count: the first that has a lender decides.
std::vector<Attribution::Question> Attribution::questions_behind(Question question) const {
  const auto [id, round] = question;
  const Instruction& instruction = module_[id];
  const ComputationId parent = module_.parent(id);
  std::vector<Question> questions;
  if (round == kOfUsers) questions.emplace_back(id, kOfMovedOperand);
  if (round == kOfOperands) questions.emplace_back(id, kOfUsers);

  if (round == kOfUsers || round == kOfCallers) {
    const ptrdiff_t first = std::ssize(questions);
    for (const Use use : round == kOfUsers ? module_.uses(id) : module_.callers(parent)) {
      questions.emplace_back(use.user, kOfUsers);
    }
    std::sort(questions.begin() + first, questions.end(),
              [&](Question a, Question b) { return module_.precedes(a.first, b.first); });
    if (round == kOfUsers) questions.emplace_back(module_.first(parent), kOfCallers);
    return questions;
  }
  // A tuple's operands have nothing to do with each other.
  if (instruction.opcode == Opcode::kTuple) return questions;
  if (instruction.opcode == Opcode::kFusion) {
    const InstructionId root = module_[instruction.callees[0]].root;
    const bool has_several =
        module_[root].opcode == Opcode::kTuple && !module_[root].operands.empty();
    questions.emplace_back(has_several ? module_[root].operands[0] : root, round);
  }
  if (round == kOfOperands || moves_its_operand(module_, instruction)) {
    for (const InstructionId operand : instruction.operands) questions.emplace_back(operand, round);
  }
  return questions;
}

// With a stack of its own, since a chain without metadata may be of any length.
InstructionId Attribution::lender_of(InstructionId id) {
  if (has_source(module_[id])) return id;
  if (!fields_) {
    fields_ = any_instruction(module_, has_source)    ? Fields::kSource
              : any_instruction(module_, has_op_name) ? Fields::kName
                                                      : Fields::kNone;
  }
  if (fields_ == Fields::kNone) return {};

  struct Frame {
    Question question;
    std::vector<Question> behind;
    size_t next = 0;
  };
  std::vector<Frame> stack;
  InstructionId lender;
  const auto ask = [&](Question question) {
    const InstructionId of = question.first;
    if (question.second != kOfCallers) {
      if (lends(of)) return void(lender = of);
      if (module_[of].opcode == Opcode::kParameter && module_.parent(of) == module_.entry()) return;
    }
    if (const auto known = lenders_.find(question); known != lenders_.end()) {
      return void(lender = known->second);
    }
    stack.push_back({question, questions_behind(question)});
  };
  for (ask({id, kOfOperands}); !stack.empty();) {
    Frame& frame = stack.back();
    if (lender || frame.next == frame.behind.size()) {
      lenders_[frame.question] = lender;
      stack.pop_back();
    } else {
      ask(frame.behind[frame.next++]);
    }
  }
  return lender;
}

std::string Attribution::op_name_of(InstructionId id) {
  std::string own = op_name(module_[id]);
  const InstructionId lender = own.empty() ? lender_of(id) : InstructionId{};
  return lender ? op_name(module_[lender]) : own;
}

const std::optional<SourceFrame>& Attribution::source_of(InstructionId id) {
  const InstructionId lender = lender_of(id);
  const auto [found, is_new] = sources_.try_emplace(
      std::string(lender ? module_[lender].attributes.text(Attr::kMetadata) : ""));
  if (is_new && lender) found->second = users_frame(source_stack(module_, lender));
  return found->second;
}

}  // namespace hlod
