#include "analysis/flow/sharing.h"

#include <algorithm>

#include "analysis/flow/uses.h"

namespace hlod {

Sharing::Nodes Sharing::reusing_outputs(Position operand, InstructionId user) {
  if (const std::optional<bool> may = quick_answer(operand, user)) return Nodes(*may ? 1 : 0, 0);
  if (user != user_.id) analyze(user);
  const auto found = user_.operand_numbers.find(operand.instruction);
  if (found == user_.operand_numbers.end()) return {};
  const Numbers& numbers = found->second;
  const Part part = Part::at(module_, operand);
  if (!part || module_[operand.instruction].opcode == Opcode::kConstant) return {};

  const auto fitting = user_.outputs_by_shape.find(part.shape());
  if (fitting == user_.outputs_by_shape.end()) return {};
  if (any_output_may_reuse(operand, numbers)) return fitting->second;

  Nodes reusing_outputs =
      user_.outputs_by_overwritten_set[dataflow_.set_at(dataflow_.graph().slots().at(operand))];
  // A sort permutes each operand within the output of the same number.
  if (module_[user].opcode == Opcode::kSort && module_.uses(operand.instruction).size() == 1) {
    const Part result(module_, user);
    const Part output = module_[user].operands.size() == 1 ? result : result[numbers[0]];
    if (output) reusing_outputs.push_back(output.position().node);
  }
  const auto is_unfit = [&](uint32_t node) {
    return !std::ranges::binary_search(fitting->second, node);
  };
  reusing_outputs.erase(std::remove_if(reusing_outputs.begin(), reusing_outputs.end(), is_unfit),
                        reusing_outputs.end());
  std::ranges::sort(reusing_outputs);
  reusing_outputs.erase(std::unique(reusing_outputs.begin(), reusing_outputs.end()),
                        reusing_outputs.end());
  return reusing_outputs;
}

// For the common users, which have one output and need none of the tables.
std::optional<bool> Sharing::quick_answer(Position operand, InstructionId user) {
  constexpr size_t kFewOperands = 4;
  const Instruction& instruction = module_[user];
  if (!instruction.shape.is_array() || instruction.operands.size() > kFewOperands)
    return std::nullopt;
  const Part part = Part::at(module_, operand);
  const auto* found = std::ranges::find(instruction.operands, operand.instruction);
  if (!part || found == instruction.operands.end() || part.shape() != instruction.shape ||
      module_[operand.instruction].opcode == Opcode::kConstant) {
    return false;
  }
  if (!info(instruction.opcode).is(OpcodeInfo::kElementwise)) return std::nullopt;
  return elementwise_.on_operand(
      {user, static_cast<uint32_t>(found - instruction.operands.begin())});
}

void Sharing::analyze(InstructionId user) {
  const Instruction& instruction = module_[user];
  user_ = {user};
  for (uint32_t i = 0; i < instruction.operands.size(); ++i) {
    user_.operand_numbers[instruction.operands[i]].push_back(i);
  }
  for (uint32_t node = 0; node < instruction.shape.node_count(); ++node) {
    user_.outputs_by_shape[instruction.shape.subshape(node)].push_back(node);
  }
  const FlowGraph& graph = dataflow_.graph();
  for (const auto [output, operand, node] : graph.in_place().pairs(user)) {
    const Slot overwritten = graph.slots().at({instruction.operands[operand], node});
    user_.outputs_by_overwritten_set[dataflow_.set_at(overwritten)].push_back(output);
  }
}

// By any output of the same shape. `numbers` says where the operand stands among the user's.
bool Sharing::any_output_may_reuse(Position operand, std::span<const uint32_t> numbers) {
  if (updated_operand_count(module_[user_.id]) > 0) return numbers.size() == 1 && numbers[0] == 0;
  switch (module_[user_.id].opcode) {
    case Opcode::kWhile:
    case Opcode::kConditional:
      return true;
    case Opcode::kTriangularSolve:
      return numbers.size() == 1 && numbers[0] == 1;
    case Opcode::kFusion:
      return fusion_may_reuse(numbers[0], operand.node);
    case Opcode::kCall:
      return call_may_reuse(operand);
    default:
      return elementwise_.on_operand({user_.id, numbers[0]});
  }
}

bool Sharing::fusion_may_reuse(uint32_t number, uint32_t node) {
  const Instruction& fusion = module_[user_.id];
  const std::string_view kind = fusion.attributes.text(Attr::kKind);
  if (kind == "kLoop" || kind == "kInput") {
    return elementwise_.on_operand_of_each_output({user_.id, number});
  }
  const InstructionId root =
      fusion.callees.empty() ? InstructionId{} : module_[fusion.callees[0]].root;
  if (kind != "kOutput" || !root || module_[root].opcode != Opcode::kAdd) {
    return elementwise_.on_operand({user_.id, number});
  }

  // A product can accumulate into its addend, if nothing else reads that.
  const auto& terms = module_[root].operands;
  const auto product = std::ranges::find_if(terms, [&](InstructionId term) {
    return module_[term].opcode == Opcode::kDot || module_[term].opcode == Opcode::kConvolution;
  });
  if (product == terms.end()) return false;
  const std::vector<ValueUse> uses =
      uses_of_value(dataflow_, {module_.parameter(fusion.callees[0], number), node});
  return uses.size() == 1 && uses[0].user == root &&
         uses[0].operand == (product == terms.begin() ? 1U : 0U);
}

// The value must go straight to an elementwise root, and nowhere else.
bool Sharing::call_may_reuse(Position operand) {
  const Instruction& call = module_[user_.id];
  const std::vector<ValueUse> uses = uses_of_value(dataflow_, operand);
  // The callee comes first in the text.
  return !call.callees.empty() && uses.size() == 2 && uses[1].user == user_.id &&
         uses[0].user == module_[call.callees[0]].root &&
         elementwise_.on_operand({uses[0].user, uses[0].operand});
}

}  // namespace hlod
