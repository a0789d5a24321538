// Marks sorts as in place, with a copy of just those operands that may not be overwritten.

#include "hlod/hlod.h"
#include "hlod/memory.h"

namespace hlod::sdk {
namespace {

void remove_needless_copies(Module module) {
  for (const Copy& copy : Memory(module).copies()) {
    const Instruction instruction = copy.instruction;
    if (!copy.is_needless() || !instruction.is(Opcode::kCopy)) continue;
    const Instruction user = instruction.only_user();
    if (user && user.is(Opcode::kSort) && user.is_marked_in_place() && !instruction.is_root() &&
        !instruction.has_control_edges() && instruction.replace_with(instruction.operand(0))) {
      module.remark("remove-copy", instruction, "it fed " + user.name() + " needlessly");
    }
  }
}

bool add_missing_copies(Module module) {
  bool added = false;
  for (const Copy& copy : Memory(module).copies()) {
    const Instruction sort = copy.instruction;
    if (copy.site != Copy::kOperand || !sort.is(Opcode::kSort)) continue;
    sort.set_operand(copy.operand,
                     Builder(sort).shaped(copy.shape).copy(sort.operand(copy.operand)));
    module.remark("add-copy", sort.operand(copy.operand), copy.explanation);
    added = true;
  }
  return added;
}

// A sort that changes an operand's precision has no buffer to share with it.
bool keeps_types(Instruction sort) {
  for (size_t i = 0; i < sort.operand_count(); ++i) {
    const Shape result = sort.shape();
    const Shape output = result.is_tuple() ? result.element(static_cast<int64_t>(i)) : result;
    if (!output.equal_ignoring_layout(sort.operand(i).shape())) return false;
  }
  return true;
}

void run(Module module) {
  const std::vector<Instruction> sorts = Memory(module).steps(Opcode::kSort);
  if (sorts.empty()) return;
  for (const Instruction sort : sorts) {
    if (sort.is_marked_in_place() || !keeps_types(sort)) continue;
    sort.set_marked_in_place(true);
    module.remark("mark", sort);
  }
  remove_needless_copies(module);
  // A new copy can change the order of an unscheduled module. But an operand that is a copy of its
  // own never needs another, so this ends.
  while (add_missing_copies(module)) {
  }
}

}  // namespace
}  // namespace hlod::sdk

HLOD_PLUGIN({.name = "sort-in-place",
             .description = "Sorts in place, copying only the operands that may not be overwritten",
             .run = hlod::sdk::run})
