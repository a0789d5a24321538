#include "analysis/memory/overwriting.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <vector>

namespace hlod {
namespace {

bool keeps_element_order(const Instruction& instruction) {
  return info(instruction.opcode).is(OpcodeInfo::kElementwise) ||
         instruction.opcode == Opcode::kBitcast || instruction.opcode == Opcode::kReshape;
}

// `x[i] = f(x[i])`: each element is read just before the same element is written.
bool only_feeds_same_window(const Module& module, InstructionId read, InstructionId update) {
  const Instruction& slice = module[read];
  const Instruction& writer = module[update];
  if (slice.opcode != Opcode::kDynamicSlice || writer.opcode != Opcode::kDynamicUpdateSlice ||
      slice.operands[0] != writer.operands[0] ||
      slice.shape.dimensions() != module[writer.operands[1]].shape.dimensions() ||
      !std::ranges::equal(std::span(slice.operands).subspan(1),
                          std::span(writer.operands).subspan(2))) {
    return false;
  }
  std::vector<InstructionId> work{read};
  absl::flat_hash_set<InstructionId> seen;
  while (!work.empty()) {
    const InstructionId id = work.back();
    work.pop_back();
    for (const Use use : module.uses(id)) {
      if (use == Use{update, 1}) continue;
      if (!keeps_element_order(module[use.user])) return false;
      if (seen.insert(use.user).second) work.push_back(use.user);
    }
  }
  return true;
}

bool is_update(const Module& module, Use use) {
  const Instruction& user = module[use.user];
  return (user.opcode == Opcode::kDynamicUpdateSlice && use.index == 0) ||
         (user.opcode == Opcode::kScatter && use.index < user.operands.size() / 2);
}

}  // namespace

bool reads_what_it_overwrites(const Module& module, InstructionId id, const InPlacePair& pair) {
  if (module[id].opcode != Opcode::kFusion) return false;
  const InstructionId parameter = module.parameter(module[id].callees[0], pair.operand);
  if (!parameter || pair.operand_node != 0) return false;

  InstructionId update;
  std::vector<InstructionId> readers;
  for (std::vector<InstructionId> names{parameter}; !names.empty();) {
    const InstructionId name = names.back();
    names.pop_back();
    for (const Use use : module.uses(name)) {
      if (module[use.user].opcode == Opcode::kBitcast) {
        names.push_back(use.user);
      } else if (!update && is_update(module, use)) {
        update = use.user;
      } else {
        readers.push_back(use.user);
      }
    }
  }
  // Without an update, the alias was declared by a backend, which answers for it.
  return update && !std::ranges::all_of(readers, [&](InstructionId reader) {
           return only_feeds_same_window(module, reader, update);
         });
}

}  // namespace hlod
