// Gives each while, call and conditional computations of its own.

#include <algorithm>
#include <vector>

#include "hlod/hlod.h"

namespace hlod::sdk {
namespace {

// The others apply a computation to single elements, and it holds no buffers of its own.
bool is_control_flow(Instruction caller) {
  return caller.is(Opcode::kWhile) || caller.is(Opcode::kCall) || caller.is(Opcode::kConditional);
}

// How many instructions the pass will add. `computations` has callers first.
double growth(const std::vector<Computation>& computations) {
  // Of each computation: how many copies control flow will need, and whether anything else uses it.
  Table<double> copies;
  Table<bool> is_applied;
  double added = 0;
  for (const Computation computation : computations) {
    const double total = std::max(1.0, copies[computation] + (is_applied[computation] ? 1 : 0));
    added += (total - 1) * static_cast<double>(computation.size());
    for (const Instruction caller : computation.instructions()) {
      for (size_t i = 0; i < caller.callee_count(); ++i) {
        if (is_control_flow(caller)) {
          copies[caller.callee(i)] += total;
        } else {
          is_applied[caller.callee(i)] = true;
        }
      }
    }
  }
  return added;
}

// A copy shares its callees, so it is visited in its turn.
void run(Module module) {
  std::vector<Computation> computations = module.computations();
  std::ranges::reverse(computations);
  if (growth(computations) > static_cast<double>(module.integer_option("max-instructions"))) {
    module.fail("the flat call graph would pass max-instructions");
  }
  for (size_t next = 0; next < computations.size(); ++next) {
    std::vector<Instruction> instructions = computations[next].instructions();
    std::ranges::reverse(instructions);
    for (const Instruction caller : instructions) {
      for (size_t i = is_control_flow(caller) ? caller.callee_count() : 0; i-- > 0;) {
        const Computation shared = caller.callee(i);
        if (shared.call_count() == 1) continue;
        caller.set_callee(i, computations.emplace_back(shared.clone()));
        module.remark("unshare", caller, "has its own copy of " + shared.name());
      }
    }
  }
}

}  // namespace
}  // namespace hlod::sdk

HLOD_PLUGIN({.name = "flatten-call-graph",
             .description = "Gives each while, call and conditional computations of its own",
             .run = hlod::sdk::run,
             .options = {{"max-instructions", hlod::sdk::kIntegerOption, "5000000",
                          "How many instructions it may add in all"}}})
