// Turns contiguous slices into views of their operands.

#include "hlod/hlod.h"
#include "hlod/memory.h"
#include "hlod/safety.h"

namespace hlod::sdk {
namespace {

// Marks every candidate, and then takes back each mark that would only move the copy elsewhere.
void run(Module module) {
  const Memory memory(module);
  const bool stays_safe = must_stay_safe(module);
  Table<bool> is_new;
  std::vector<Instruction> marked;
  for (const Instruction slice : memory.steps(Opcode::kSlice)) {
    if (slice.is_marked_in_place() || !memory.is_contiguous(slice)) continue;
    slice.set_marked_in_place(true);
    is_new[slice] = true;
    marked.push_back(slice);
  }
  for (bool is_settled = marked.empty(); !is_settled;) {
    is_settled = true;
    for (const Copy& copy : memory.copies()) {
      if (!copy.view || !copy.is_missing() || !is_new[copy.view]) continue;
      copy.view.set_marked_in_place(false);
      is_new[copy.view] = is_settled = false;
      module.remark_missed("mark", copy.view, copy.explanation);
    }
  }
  std::erase_if(marked, [&](Instruction slice) { return !is_new[slice]; });
  if (stays_safe) {
    undo_unsafe_edits(module, marked, [&](size_t i, std::string_view reason) {
      marked[i].set_marked_in_place(false);
      module.remark_missed("mark", marked[i], reason);
    });
  }
  for (const Instruction slice : marked) {
    if (slice.is_marked_in_place()) module.remark("mark", slice);
  }
}

}  // namespace
}  // namespace hlod::sdk

HLOD_PLUGIN({.name = "slice-in-place",
             .description = "Turns contiguous slices into views, where the operand stays intact",
             .run = hlod::sdk::run})
