#include "ir/eval/validation/forwarding.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "ir/eval/plan.h"

namespace hlod::eval {

bool is_identity(Opcode opcode) {
  return opcode == Opcode::kCopy || opcode == Opcode::kOptBarrier || opcode == Opcode::kDomain ||
         opcode == Opcode::kAddDependency;
}

std::vector<bool> Forwarding::invariant_nodes(const Instruction& loop) {
  const Origins& origins = summary(loop.while_body()).result;
  std::vector<bool> invariant(origins.size());
  for (int64_t node = 0; node < std::ssize(origins); ++node)
    invariant[node] = origins[node] == node;
  return invariant;
}

const Forwarding::Summary& Forwarding::summary(ComputationId computation) {
  if (const auto known = summaries_.find(computation); known != summaries_.end())
    return known->second;
  const CallDepth depth(depth_);
  absl::flat_hash_map<InstructionId, Origins> origins;
  int64_t parameter_nodes = 0;
  for (const InstructionId id : module_.parameters(computation)) {
    Origins& nodes = origins[id] = Origins(module_[id].shape.node_count());
    std::iota(nodes.begin(), nodes.end(), parameter_nodes);
    parameter_nodes += std::ssize(nodes);
  }
  const auto of_operands = [&](const Instruction& instruction, Origins nodes) {
    for (const InstructionId operand : instruction.operands)
      nodes.insert(nodes.end(), origins[operand].begin(), origins[operand].end());
    return nodes;
  };

  int loops = 0;
  for (const InstructionId id : module_.instructions(computation)) {
    const Instruction& instruction = module_[id];
    const Opcode opcode = instruction.opcode;
    for (const ComputationId callee : instruction.callees)
      loops = std::max(loops, loop_depth(callee) + (opcode == Opcode::kWhile ? 1 : 0));
    if (opcode == Opcode::kParameter) continue;
    Origins nodes;
    if (opcode == Opcode::kTuple) {
      nodes = of_operands(instruction, {kComputed});
    } else if (opcode == Opcode::kGetTupleElement) {
      const auto first =
          origins[instruction.operands[0]].begin() +
          module_.operand(id, 0).shape.element_node(instruction.attributes.integer(Attr::kIndex));
      nodes.assign(first, first + instruction.shape.node_count());
    } else if (is_identity(opcode)) {
      nodes = origins[instruction.operands[0]];
    } else if (opcode == Opcode::kCall || opcode == Opcode::kFusion || opcode == Opcode::kWhile) {
      const Origins arguments = of_operands(instruction, {});
      nodes = summary(instruction.callees[0]).result;
      for (int64_t node = 0; node < std::ssize(nodes); ++node) {
        const bool is_passed_on = opcode == Opcode::kWhile ? nodes[node] == node : nodes[node] >= 0;
        nodes[node] = is_passed_on && nodes[node] < std::ssize(arguments) ? arguments[nodes[node]]
                                                                          : kComputed;
      }
    }
    // Mixed precision lets even a copy round its operand.
    const bool converts = instruction.shape.is_array() && is_identity(opcode) &&
                          instruction.shape.type() != module_.operand(id, 0).shape.type();
    if (converts) nodes.clear();
    nodes.resize(instruction.shape.node_count(), kComputed);
    origins[id] = std::move(nodes);
  }
  return summaries_[computation] = {std::move(origins[module_[computation].root]), loops};
}

}  // namespace hlod::eval
