#include "tests/unit/analysis/kept/small_edits.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <vector>

#include "ir/core/attribute_views.h"
#include "ir/syntax/attribute_parser.h"

namespace hlod::test {
namespace {

// Those before it in its computation that have the shape.
std::vector<InstructionId> earlier_of_shape(const Module& module, InstructionId id,
                                            const Shape& shape) {
  std::vector<InstructionId> found;
  while ((id = module.previous(id))) {
    if (module[id].shape == shape) found.push_back(id);
  }
  return found;
}

void change_opcode(Module& module, InstructionId id, Chance& chance) {
  using enum Opcode;
  const std::vector<std::vector<Opcode>> families = {{kAdd, kMultiply, kSubtract, kMaximum},
                                                     {kNegate, kTanh, kCopy, kBitcast, kReshape},
                                                     {kCall, kFusion}};
  Instruction instruction = module[id];
  for (const auto& family : families) {
    if (std::ranges::count(family, module[id].opcode) > 0)
      instruction.opcode = chance.among(family);
  }
  if (instruction.opcode == kCall) instruction.attributes.erase(Attr::kKind);
  if (instruction.opcode == kFusion && module[id].opcode == kCall) {
    instruction.attributes.set(parse_attribute("kLoop", Attr::kKind));
  }
  if (instruction.opcode == kSort || instruction.opcode == kSlice) {
    set_marked_in_place(instruction.attributes, !is_marked_in_place(instruction.attributes));
  }
  if (instruction.opcode == kConstant) {
    for (const InstructionId other : earlier_of_shape(module, id, instruction.shape)) {
      if (module[other].opcode == kConstant) instruction.literal = module[other].literal;
    }
  }
  module.update(id, instruction);
}

InstructionId insert_unary(Module& module, InstructionId operand, InstructionId before,
                           Chance& chance) {
  using enum Opcode;
  Instruction added{
      .name = Name(module.unused_name("added")),
      .opcode = chance.among(std::vector{kNegate, kNegate, kBitcast, kReshape, kSlice}),
      .shape = module[operand].shape,
      .operands = {operand}};
  if (added.opcode == kSlice) {
    const auto whole = [](std::string* out, int64_t size) {
      absl::StrAppend(out, "[0:", size, "]");
    };
    added.attributes.set(parse_attribute(
        "{" + absl::StrJoin(added.shape.dimensions(), ", ", whole) + "}", Attr::kSlice));
    set_marked_in_place(added.attributes, chance.one_in(2));
  }
  return module.add(module.parent(before), added, before);
}

void bypass(Module& module, InstructionId id, InstructionId operand) {
  if (module[operand].shape != module[id].shape || module.is_root(id) ||
      !module.control_successors(id).empty()) {
    return;
  }
  while (!module.uses(id).empty()) {
    const Use use = module.uses(id).front();
    module.set_operand(use.user, use.index, operand);
  }
  module.remove(id);
}

void move_up(Module& module, InstructionId id, size_t places) {
  for (; places > 0 && module.previous(id); --places) {
    if (std::ranges::count(module[id].operands, module.previous(id)) > 0 ||
        !module.control_predecessors(id).empty()) {
      return;
    }
    module.move(id, module.previous(id));
  }
}

}  // namespace

void make_small_edit(Module& module, Chance& chance) {
  const InstructionId id{static_cast<uint32_t>(chance.below(module.instruction_capacity()))};
  if (!module.contains(id)) return;
  if (chance.one_in(4) || module[id].operands.empty()) return change_opcode(module, id, chance);
  const uint32_t number = chance.below(module[id].operands.size());
  const InstructionId operand = module[id].operands[number];
  switch (chance.below(4)) {
    case 0:
      return module.set_operand(id, number,
                                chance.among(earlier_of_shape(module, id, module[operand].shape)));
    case 1:
      if (module[operand].shape.is_array()) {
        const InstructionId added = insert_unary(module, operand, id, chance);
        if (!chance.one_in(4)) module.set_operand(id, number, added);
      }
      return;
    case 2:
      return bypass(module, id, operand);
    default:
      return move_up(module, id, 1 + chance.below(8));
  }
}

}  // namespace hlod::test
