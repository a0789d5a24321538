// Gives each while, call and conditional computations of its own.

#include <algorithm>

#include "hlod/hlod.h"

namespace hlod::sdk {
namespace {

// The others apply a computation to single elements, and it holds no buffers of its own.
bool is_control_flow(Instruction caller) {
  return caller.is(Opcode::kWhile) || caller.is(Opcode::kCall) || caller.is(Opcode::kConditional);
}

// Callers come first: a copy shares its callees, which are then copied in their turn.
void run(Module module) {
  int64_t budget = module.integer_option("max-instructions");
  std::vector<Computation> computations = module.computations();
  std::ranges::reverse(computations);
  for (const Computation shared : computations) {
    std::vector<Instruction> callers = shared.callers();
    std::ranges::reverse(callers);
    for (const Instruction caller : callers) {
      for (size_t i = caller.callee_count(); i-- > 0;) {
        if (!is_control_flow(caller) || caller.callee(i) != shared || shared.call_count() == 1) {
          continue;
        }
        budget -= static_cast<int64_t>(shared.size());
        if (budget < 0) module.fail("the flat call graph would pass max-instructions");
        caller.set_callee(i, shared.clone());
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
                          "How many instructions it may copy in all"}}})
