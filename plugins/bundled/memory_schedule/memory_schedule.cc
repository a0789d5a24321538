// Reorders a scheduled module so that its temporaries need less memory.

#include <string>
#include <utility>
#include <vector>

#include "hlod/hlod.h"
#include "hlod/memory.h"

namespace hlod::sdk {
namespace {

// Each instruction moves only towards the front, behind all that it depends on.
void reorder(Computation computation, const std::vector<Instruction>& order) {
  const std::vector<Instruction> old_order = computation.instructions();
  Table<bool> is_placed;
  auto first_unplaced = old_order.begin();
  for (const Instruction instruction : order) {
    while (is_placed[*first_unplaced]) ++first_unplaced;
    if (instruction != *first_unplaced) instruction.move_before(*first_unplaced);
    is_placed[instruction] = true;
  }
}

void run(Module module) {
  const Instruction root = module.entry().root();
  if (!module.is_scheduled()) {
    return module.remark_missed("reorder", root, "the module has no schedule");
  }
  const Memory memory(module);
  if (const std::vector<Hazard> hazards = memory.hazards(); !hazards.empty()) {
    return module.remark_missed("reorder", root,
                                "the module is not safe as written: " + hazards[0].explanation);
  }
  const int64_t before = memory.temporary_bytes(), after = memory.frugal_temporary_bytes();
  if (after >= before) {
    return module.remark_missed(
        "reorder", root,
        "no order was found that needs under " + std::to_string(before) + " bytes");
  }
  // All are asked for first, since an edit makes the host search again.
  std::vector<std::pair<Computation, std::vector<Instruction>>> orders;
  for (const Computation computation : module.computations()) {
    orders.emplace_back(computation, memory.frugal_order(computation));
  }
  for (const auto& [computation, order] : orders) {
    if (!order.empty()) reorder(computation, order);
  }
  module.remark("reorder", root,
                "the temporaries need " + std::to_string(after) + " bytes in place of " +
                    std::to_string(before));
}

}  // namespace
}  // namespace hlod::sdk

HLOD_PLUGIN({.name = "memory-schedule",
             .description = "Reorders a scheduled module so that it needs less memory",
             .run = hlod::sdk::run,
             .is_pure = true})
