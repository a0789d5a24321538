// Marks sorts as in place, with a copy of just those operands that may not be overwritten.

#include <vector>

#include "hlod/hlod.h"
#include "hlod/memory.h"
#include "hlod/safety.h"

namespace hlod::sdk {
namespace {

void remove_needless_copies(Module module) {
  std::vector<Instruction> needless;
  for (const Copy& copy : Memory(module).copies()) {
    const Instruction instruction = copy.instruction;
    if (!copy.is_needless() || !instruction.is(Opcode::kCopy) || instruction.is_root()) continue;
    const Instruction user = instruction.only_user();
    if (user && user.is(Opcode::kSort) && user.is_marked_in_place())
      needless.push_back(instruction);
  }
  for (const Instruction copy : remove_copies(module, needless)) {
    module.remark("remove-copy", copy, "the sort may overwrite its operand");
  }
}

// The reasons for the copies that the pass has added.
using AddedCopies = Table<std::string>;

void copy_operand(Instruction sort, size_t operand, Shape shape, std::string reason,
                  AddedCopies& added) {
  const Instruction copy = Builder(sort).shaped(shape).copy(sort.operand(operand));
  sort.set_operand(operand, copy);
  added[copy] = std::move(reason);
}

bool add_missing_copies(Module module, AddedCopies& added) {
  bool any = false;
  for (const Copy& copy : Memory(module).copies()) {
    if (copy.site != Copy::kOperand || !copy.instruction.is(Opcode::kSort)) continue;
    copy_operand(copy.instruction, copy.operand, copy.shape, copy.explanation, added);
    any = true;
  }
  return any;
}

// Without a schedule, a reader that one order puts ahead of the sort may also run after it.
void copy_what_others_may_read(Module module, AddedCopies& added) {
  const Analyses analyses(module);
  struct Wanted {
    Instruction sort;
    size_t operand;
    std::string reason;
  };
  std::vector<Wanted> wanted;
  for (const Hazard& hazard : Memory(module).hazards()) {
    if (!hazard.writer || !hazard.writer.is(Opcode::kSort)) continue;
    for (size_t i = 0; i < hazard.writer.operand_count(); ++i) {
      if (analyses.ssa_values({hazard.writer.operand(i)}) == std::vector{hazard.value}) {
        wanted.push_back({hazard.writer, i, hazard.explanation});
      }
    }
  }
  for (const Wanted& each : wanted) {
    const Instruction operand = each.sort.operand(each.operand);
    if (added[operand].empty())
      copy_operand(each.sort, each.operand, operand.shape(), each.reason, added);
  }
}

void unmark(Instruction sort, AddedCopies& added) {
  sort.set_marked_in_place(false);
  for (size_t i = 0; i < sort.operand_count(); ++i) {
    const Instruction copy = sort.operand(i);
    if (added[copy].empty()) continue;
    sort.set_operand(i, copy.operand(0));
    copy.remove();
  }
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
  const bool stays_safe = must_stay_safe(module);
  std::vector<Instruction> marked = sorts;
  std::erase_if(marked,
                [](Instruction sort) { return sort.is_marked_in_place() || !keeps_types(sort); });
  for (const Instruction sort : marked) sort.set_marked_in_place(true);
  if (!stays_safe) remove_needless_copies(module);
  // A new copy can change the order of an unscheduled module. But an operand that is a copy of its
  // own never needs another, so this ends.
  AddedCopies added;
  while (add_missing_copies(module, added)) {
  }
  if (stays_safe) {
    copy_what_others_may_read(module, added);
    undo_unsafe_edits(module, marked, [&](size_t i, std::string_view reason) {
      unmark(marked[i], added);
      module.remark_missed("mark", marked[i], reason);
    });
    remove_needless_copies(module);
  }
  for (const Instruction sort : marked) {
    if (sort.is_marked_in_place()) module.remark("mark", sort);
  }
  for (const Instruction sort : sorts) {
    for (const Instruction operand : sort.operands()) {
      if (!added[operand].empty()) module.remark("add-copy", operand, added[operand]);
    }
  }
}

}  // namespace
}  // namespace hlod::sdk

HLOD_PLUGIN({.name = "sort-in-place",
             .description = "Sorts in place, copying only the operands that may not be overwritten",
             .run = hlod::sdk::run})
