// Replaces each `call` with a copy of what it calls.

#include <algorithm>

#include "hlod/asynchronous.h"
#include "hlod/hlod.h"

namespace hlod::sdk {
namespace {

// Null if nothing speaks against inlining.
const char* obstacle(Instruction call, const std::vector<Instruction>& body) {
  if (call.field(Attr::kFrontendAttributes, "inlineable") == "false") return "it is not inlineable";
  if (call.has(Attr::kBackendConfig)) return "its backend_config would be lost";
  if (is_wrapped_by_async(call.parent())) return "it runs asynchronously";
  if (call.callee().execution_thread() != call.parent().execution_thread()) {
    return "its callee runs on another thread";
  }
  for (const Instruction instruction : body) {
    if (instruction.is_opaque()) return "its callee has an unknown opcode";
    if (call.callee().call_count() > 1 &&
        (instruction.is(Opcode::kSend) || instruction.is(Opcode::kRecv))) {
      return "two copies of its callee would share a channel";
    }
  }
  return nullptr;
}

void inline_call(Instruction call, const std::vector<Instruction>& body, Table<Instruction>& copy) {
  const Builder builder(call);
  const Computation callee = call.callee();
  const std::vector<Instruction> predecessors = call.control_predecessors();
  const std::vector<Instruction> successors = call.control_successors();
  for (const Instruction original : body) {
    if (original.is(Opcode::kParameter)) {
      copy[original] = call.operand(original.parameter_number());
      continue;
    }
    std::vector<Instruction> operands = original.operands();
    for (Instruction& operand : operands) operand = copy[operand];
    const Instruction made = copy[original] = builder.clone(original, operands);
    for (const Instruction earlier : original.control_predecessors()) {
      copy[earlier].add_control_successor(made);
    }
    for (const Instruction earlier : predecessors) earlier.add_control_successor(made);
    for (const Instruction later : successors) made.add_control_successor(later);
  }
  const Instruction result = copy[callee.root()];
  if (call.has(Attr::kSharding) && !result.has(Attr::kSharding) &&
      !callee.root().is(Opcode::kParameter)) {
    result.set(Attribute::of_text(Attr::kSharding, call.text(Attr::kSharding)));
  }
  call.replace_uses_with(result);
  call.remove();
  if (callee.exists() && callee.call_count() == 0 && !callee.is_entry()) callee.remove();
}

// Callees come first, so each body is already free of calls when it is copied.
void run(Module module) {
  int64_t budget = module.integer_option("max-instructions");
  Table<Instruction> copy;
  for (const Computation computation : module.computations()) {
    if (!computation.exists()) continue;
    for (const Instruction call : computation.instructions()) {
      if (!call.is(Opcode::kCall)) continue;
      if (static_cast<int64_t>(call.callee().size()) > budget) {
        module.remark_missed("inline", call, "it would pass max-instructions");
        continue;
      }
      const std::vector<Instruction> body = call.callee().instructions();
      if (const char* why = obstacle(call, body)) {
        module.remark_missed("inline", call, why);
        continue;
      }
      budget -= std::ssize(body);
      module.remark("inline", call, call.callee().name());
      inline_call(call, body, copy);
    }
  }
}

}  // namespace
}  // namespace hlod::sdk

HLOD_PLUGIN({.name = "call-inliner",
             .description = "Replaces each call with a copy of its callee",
             .run = hlod::sdk::run,
             .options = {{"max-instructions", hlod::sdk::kIntegerOption, "5000000",
                          "How many instructions it may copy in all"}}})
