#include "cli/reduce/surgery.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/core/attribute_views.h"

namespace hlod::reduce {

InstructionId insert(Module& module, InstructionId before, Instruction instruction) {
  instruction.name = module.unused_name(instruction.name.empty() ? name_of(instruction.opcode)
                                                                 : instruction.name.view());
  return module.add(module.parent(before), std::move(instruction), before);
}

void replace_uses(Module& module, InstructionId old, InstructionId replacement) {
  while (!module.uses(old).empty()) {
    const Use use = module.uses(old).back();
    module.set_operand(use.user, use.index, replacement);
  }
  if (module.is_root(old)) module.set_root(module.parent(old), replacement);
}

InstructionId zeros(Module& module, InstructionId before, const Shape& shape) {
  if (!shape.is_array() || shape.dynamic_mask() != 0) return {};
  const Shape scalar = Shape::scalar(shape.type());
  const InstructionId zero =
      insert(module, before,
             {.opcode = Opcode::kConstant, .shape = scalar, .literal = Shared(Literal(scalar))});
  if (shape.is_scalar()) return zero;
  Instruction broadcast{.opcode = Opcode::kBroadcast, .shape = shape, .operands = {zero}};
  broadcast.attributes.set(list_attribute(Attr::kDimensions, {}));
  return insert(module, before, std::move(broadcast));
}

InstructionId inline_body(Module& module, ComputationId callee,
                          std::span<const InstructionId> arguments, InstructionId before) {
  absl::flat_hash_map<InstructionId, InstructionId> copies;
  for (const InstructionId id : module.instructions(callee)) {
    Instruction copy = module[id];
    for (InstructionId& operand : copy.operands) operand = copies[operand];
    copies[id] = copy.opcode == Opcode::kParameter ? arguments[copy.parameter_number]
                                                   : insert(module, before, std::move(copy));
  }
  return copies[module[callee].root];
}

void erase_operand(Module& module, InstructionId id, size_t index) {
  Instruction instruction = module[id];
  InstructionId* const operand = instruction.operands.begin() + index;
  instruction.operands.erase(operand, operand + 1);
  module.update(id, std::move(instruction));
}

bool is_element_read(const Module& module, InstructionId id, int64_t index) {
  return std::ranges::any_of(module.uses(id), [&](Use use) {
    const Instruction& user = module[use.user];
    return user.opcode != Opcode::kGetTupleElement ||
           user.attributes.integer(Attr::kIndex) == index;
  });
}

void erase_element(Module& module, InstructionId id, int64_t index) {
  Instruction tuple = module[id];
  std::vector<Shape> elements(tuple.shape.elements().begin(), tuple.shape.elements().end());
  elements.erase(elements.begin() + index);
  tuple.shape = Shape::tuple(std::move(elements));
  tuple.attributes.erase(Attr::kSharding);
  tuple.attributes.erase(Attr::kOrigin);
  module.update(id, std::move(tuple));
  for (const Use use : module.uses(id)) {
    Instruction user = module[use.user];
    const int64_t read = user.attributes.integer(Attr::kIndex);
    if (user.opcode != Opcode::kGetTupleElement || read < index) continue;
    user.attributes.set(Attribute(Attr::kIndex, std::to_string(read - 1), {read - 1}));
    module.update(use.user, std::move(user));
  }
}

void erase(Module& module, InstructionId id) {
  while (!module.control_successors(id).empty()) {
    const InstructionId successor = module.control_successors(id).back();
    const auto old = module.control_predecessors(successor);
    std::vector<InstructionId> others(old.begin(), old.end());
    std::erase(others, id);
    module.set_control_predecessors(successor, std::move(others));
  }
  module.remove(id);
}

void renumber_parameters(Module& module, ComputationId id) {
  const auto old = module.parameters(id);
  int32_t number = 0;
  for (const InstructionId parameter : std::vector<InstructionId>(old.begin(), old.end())) {
    Instruction renumbered = module[parameter];
    renumbered.parameter_number = number++;
    module.update(parameter, std::move(renumbered));
  }
}

}  // namespace hlod::reduce
