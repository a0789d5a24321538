// Replaces each `call` with a copy of what it calls.

#include <algorithm>
#include <string>
#include <vector>

#include "hlod/asynchronous.h"
#include "hlod/hlod.h"

namespace hlod::sdk {
namespace {

// What inlining needs to know of a computation, as it was before the pass.
struct Callee {
  bool has_unknown_opcode = false, has_channel = false;
  // Its root depends on all of it, and it updates nothing in place.
  bool is_one_expression = true;
  double inlined_size = 0;  // With all that it calls inlined.
};

class Inliner {
 public:
  explicit Inliner(Module module) : module_(module) {}

  // Callers come first, so each instruction is copied straight to its final place.
  void run() {
    std::vector<Computation> computations = module_.computations();
    for (const Computation computation : computations) summarize(computation);
    std::ranges::reverse(computations);
    is_too_large_ = copies_needed(computations) >
                    static_cast<double>(module_.integer_option("max-instructions"));
    for (const Computation computation : computations) {
      if (computation.exists()) inline_within(computation);
    }
  }

 private:
  void summarize(Computation computation) {
    Callee callee;
    for (const Instruction instruction : computation.instructions()) {
      const Opcode opcode = instruction.opcode();
      callee.has_unknown_opcode |= instruction.is_opaque();
      callee.has_channel |= opcode == Opcode::kSend || opcode == Opcode::kRecv;
      callee.is_one_expression &= (instruction.use_count() > 0 || instruction.is_root()) &&
                                  (opcode == Opcode::kParameter || !instruction.shares_buffer());
      if (opcode == Opcode::kCall)
        callee.is_one_expression &= callees_[instruction.callee()].is_one_expression;
      callee.inlined_size +=
          is_candidate(instruction) ? callees_[instruction.callee()].inlined_size : 1;
    }
    callees_[computation] = callee;
  }

  // Only the computations that will still be called grow.
  double copies_needed(const std::vector<Computation>& computations) {
    double copies = 0;
    for (const Computation computation : computations) {
      const std::vector<Instruction> callers = computation.callers();
      const auto goes = [&](Instruction caller) { return is_candidate(caller); };
      if (!callers.empty() && std::ranges::all_of(callers, goes)) continue;
      copies += callees_[computation].inlined_size - static_cast<double>(computation.size());
    }
    return copies;
  }

  bool is_candidate(Instruction instruction) {
    return instruction.is(Opcode::kCall) && obstacle(instruction).empty();
  }

  // Empty if nothing speaks against inlining.
  std::string obstacle(Instruction call) {
    if (!call.allows(Action::kInline)) return call.obstacle(Action::kInline);
    if (call.has(Attr::kBackendConfig)) return "its backend_config would be lost";
    if (is_wrapped_by_async(call.parent())) return "it runs asynchronously";
    if (call.callee().execution_thread() != call.parent().execution_thread()) {
      return "its callee runs on another thread";
    }
    const Callee callee = callees_[call.callee()];
    const bool is_shared = call.callee().call_count() > 1;
    if (callee.has_unknown_opcode) return "its callee has an unknown opcode";
    if (callee.has_channel && is_shared) return "two copies of its callee would share a channel";
    if (is_too_large_ && is_shared) return "inlining every call would pass max-instructions";
    if (!callee.is_one_expression && call.must_precede(call)) {
      return "running it as one step keeps a read ahead of an update in place";
    }
    return {};
  }

  void inline_within(Computation computation) {
    std::vector<Instruction> calls = computation.instructions();
    std::erase_if(calls, [](Instruction instruction) { return !instruction.is(Opcode::kCall); });
    for (size_t i = 0; i < calls.size(); ++i) {
      const Instruction call = calls[i];
      if (const std::string why = obstacle(call); !why.empty()) {
        module_.remark_missed("inline", call, why);
        continue;
      }
      module_.remark("inline", call, call.callee().name());
      inline_call(call, calls);
    }
  }

  // Appends the calls that it copies to `calls`.
  void inline_call(Instruction call, std::vector<Instruction>& calls) {
    const Builder builder(call);
    const Computation callee = call.callee();
    const bool is_last_call = callee.call_count() == 1 && !callee.is_entry();
    const std::vector<Instruction> predecessors = call.control_predecessors();
    const std::vector<Instruction> successors = call.control_successors();
    for (const Instruction original : callee.instructions()) {
      if (original.is(Opcode::kParameter)) {
        copy_[original] = call.operand(original.parameter_number());
        continue;
      }
      if (is_last_call) describe_control_flow(original, call);
      std::vector<Instruction> operands = original.operands();
      for (Instruction& operand : operands) operand = copy_[operand];
      const Instruction made = copy_[original] = builder.clone(original, operands);
      made.inherit_from_call(call);
      if (made.is(Opcode::kCall)) calls.push_back(made);
      for (const Instruction earlier : original.control_predecessors()) {
        copy_[earlier].add_control_successor(made);
      }
      for (const Instruction earlier : predecessors) earlier.add_control_successor(made);
      for (const Instruction later : successors) made.add_control_successor(later);
    }
    const Instruction result = copy_[callee.root()];
    if (call.has(Attr::kSharding) && !result.has(Attr::kSharding) &&
        !callee.root().is(Opcode::kParameter)) {
      result.set(Attribute::of_text(Attr::kSharding, call.text(Attr::kSharding)));
    }
    call.replace_uses_with(result);
    call.remove();
    if (is_last_call && callee.exists()) callee.remove();
  }

  // The bodies and branches that only this call leads to are now described from outside it too.
  static void describe_control_flow(Instruction outermost, Instruction call) {
    if (!call.has(Attr::kMetadata)) return;
    for (std::vector<Instruction> pending = {outermost}; !pending.empty();) {
      const Instruction caller = pending.back();
      pending.pop_back();
      if (!caller.is(Opcode::kWhile) && !caller.is(Opcode::kConditional)) continue;
      for (size_t i = 0; i < caller.callee_count(); ++i) {
        if (caller.callee(i).call_count() != 1) continue;
        for (const Instruction inside : caller.callee(i).instructions()) {
          if (!inside.is(Opcode::kParameter)) inside.inherit_from_call(call);
          pending.push_back(inside);
        }
      }
    }
  }

  Module module_;
  Table<Callee> callees_;
  Table<Instruction> copy_;
  bool is_too_large_ = false;  // Then only callees with one caller are inlined.
};

}  // namespace
}  // namespace hlod::sdk

HLOD_PLUGIN({.name = "call-inliner",
             .description = "Replaces each call with a copy of its callee",
             .run = [](hlod::sdk::Module module) { hlod::sdk::Inliner(module).run(); },
             .options = {{"max-instructions", hlod::sdk::kIntegerOption, "5000000",
                          "How many instructions it may add in all"}}})
