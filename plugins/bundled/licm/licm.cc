// Computes ahead of a loop what is the same in every iteration, and carries it in the loop state.
//
// Loops are widened where they stand, so no old loop is left behind, side effects or not. Loops
// that share a body are widened together and go on sharing it.

#include <algorithm>
#include <map>
#include <vector>

#include "hlod/asynchronous.h"
#include "hlod/hlod.h"
#include "invariants.h"
#include "loop_state.h"

namespace hlod::sdk {
namespace {

constexpr size_t kBody = 0, kCondition = 1;
// What one run may add. Loops that share a body each get a copy of what leaves it, so nesting them
// could otherwise grow a module exponentially.
constexpr int64_t kLeastBudget = 10'000, kBudgetPerInstruction = 8;

// The computation that these loops have in that role, copied if anything else calls it.
Computation exclusive(const std::vector<Instruction>& loops, size_t role) {
  const Computation callee = loops.front().callee(role);
  if (callee.call_count() == loops.size()) return callee;
  const Computation copy = callee.clone();
  for (const Instruction loop : loops) loop.set_callee(role, copy);
  return copy;
}

class Hoister {
 public:
  explicit Hoister(Module module)
      : module_(module), invariants_(module, module.real_option("max-growth")) {}

  // Callees come first, so what leaves an inner loop can go on to leave the outer one.
  void run() {
    const std::vector<Computation> computations = module_.computations();
    for (const Computation computation : computations) {
      budget_ += kBudgetPerInstruction * static_cast<int64_t>(computation.size());
    }
    for (const Computation computation : computations) {
      if (!computation.exists()) continue;
      invariants_.note_loops_within(computation);
      std::vector<Instruction> loops = computation.callers();
      std::erase_if(loops, [&](Instruction caller) {
        return !caller.is(Opcode::kWhile) || caller.while_body() != computation ||
               is_wrapped_by_async(caller.parent());
      });
      std::erase_if(loops, [&](Instruction loop) { return forbids(loop, Action::kHoistFrom); });
      if (!loops.empty()) hoist(loops);
    }
  }

 private:
  bool forbids(Instruction instruction, Action action) const {
    if (instruction.allows(action)) return false;
    module_.remark_missed("hoist", instruction, instruction.obstacle(action));
    return true;
  }

  bool can_widen_all(const std::vector<Instruction>& loops,
                     const std::vector<Instruction>& live_ins) const {
    for (const Instruction loop : loops) {
      for (const Instruction state :
           {loop, loop.operand(0), loop.while_body().parameter(0), loop.while_body().root(),
            loop.while_condition().parameter(0)}) {
        if (can_widen(state, live_ins)) continue;
        module_.remark_missed(
            "hoist", loop, "its state is manual in part, so a new element's sharding is unknown");
        return false;
      }
    }
    return true;
  }

  void hoist(const std::vector<Instruction>& loops) {
    const Computation original = loops.front().while_body();
    for (const Instruction instruction : original.instructions()) {
      if (forbids(instruction, Action::kHoistSiblings)) return;
    }
    const Hoisting hoisting = invariants_.plan(
        original,
        std::ranges::all_of(loops, [](Instruction loop) { return loop.trip_count() > 0; }));
    if (hoisting.live_ins.empty() || !can_widen_all(loops, hoisting.live_ins)) return;
    const int64_t growth =
        std::ssize(loops) * (std::ssize(hoisting.computed_outside) + std::ssize(hoisting.live_ins));
    if (growth > budget_) {
      return module_.remark_missed("hoist", loops.front(), "the module would grow too much");
    }
    budget_ -= growth;
    made_.clear();

    std::map<uint32_t, std::vector<Instruction>> by_condition;
    std::vector<uint32_t> conditions;  // In the order of the text, which ids do not follow.
    for (const Instruction loop : loops) {
      std::vector<Instruction>& group = by_condition[loop.while_condition().id()];
      if (group.empty()) conditions.push_back(loop.while_condition().id());
      group.push_back(loop);
      compute_ahead(loop, hoisting);
    }
    for (const Instruction instruction : hoisting.live_ins) module_.remark("hoist", instruction);
    for (const uint32_t id : conditions) {
      widen_result(exclusive(by_condition[id], kCondition).parameter(0), hoisting.live_ins);
    }
    const Computation body = exclusive(loops, kBody);
    const std::vector<Instruction> hoisted = counterparts(hoisting.computed_outside, body);
    carry(body, counterparts(hoisting.live_ins, body));
    remove_unused(hoisted);
    invariants_.note_widened(body);
  }

  void compute_ahead(Instruction loop, const Hoisting& hoisting) {
    const Builder builder(loop);
    const Instruction initial = loop.operand(0);
    for (const Instruction inside : hoisting.computed_outside) {
      if (const int64_t index = invariants_.state_index(inside); index >= 0) {
        outside_[inside] = initial.is(Opcode::kTuple) ? initial.operand(index)
                                                      : builder.get_tuple_element(initial, index);
      } else {
        outside_[inside] = clone_once(loop, inside, outside(inside.operands()));
      }
    }
    loop.set_operand(0, appended(initial, outside(hoisting.live_ins), loop));
    initial.remove_if_dead();
    widen_result(loop, hoisting.live_ins);
  }

  // Loops that share a body and start from the same values share what is hoisted.
  Instruction clone_once(Instruction loop, Instruction inside,
                         const std::vector<Instruction>& operands) {
    std::vector<uint32_t> key = {loop.parent().id(), inside.id()};
    for (const Instruction operand : operands) key.push_back(operand.id());
    Instruction& made = made_[key];
    if (!made) made = Builder(loop).clone(inside, operands);
    return made;
  }

  std::vector<Instruction> outside(std::vector<Instruction> instructions) {
    for (Instruction& instruction : instructions) instruction = outside_[instruction];
    return instructions;
  }

  // The same instructions in `body`, which is their own computation or a copy of it.
  static std::vector<Instruction> counterparts(const std::vector<Instruction>& some,
                                               Computation body) {
    std::vector<Instruction> found;
    for (Instruction original = some.front().parent().first(), copy = body.first();
         found.size() < some.size(); original = original.next(), copy = copy.next()) {
      if (original == some[found.size()]) found.push_back(copy);
    }
    return found;
  }

  static void carry(Computation body, const std::vector<Instruction>& live_ins) {
    const Instruction state = body.parameter(0);
    const Instruction old_root = body.root();
    int64_t index = state.shape().tuple_size();
    widen_result(state, live_ins);
    const Builder builder = Builder::after(state);
    std::vector<Instruction> carried;
    for (const Instruction live_in : live_ins) {
      carried.push_back(builder.get_tuple_element(state, index++));
      if (live_in.has(Attr::kSharding)) {
        carried.back().set(Attribute::of_text(Attr::kSharding, live_in.text(Attr::kSharding)));
      }
      live_in.replace_uses_with(carried.back());
    }
    body.set_root(appended(old_root, carried, old_root));
    old_root.remove_if_dead();
  }

  // A collective with a channel is never dead, but this one now runs ahead of the loop.
  static void remove_unused(std::vector<Instruction> hoisted) {
    std::ranges::reverse(hoisted);
    for (const Instruction instruction : hoisted) {
      if (!instruction.exists() || !instruction.users().empty()) continue;
      if (instruction.has_side_effect()) {
        instruction.remove();
      } else {
        instruction.remove_if_dead();
      }
    }
  }

  Module module_;
  Invariants invariants_;
  Table<Instruction> outside_;
  std::map<std::vector<uint32_t>, Instruction> made_;  // By computation, original and operands.
  int64_t budget_ = kLeastBudget;
};

}  // namespace
}  // namespace hlod::sdk

HLOD_PLUGIN({.name = "while-loop-invariant-code-motion",
             .description = "Computes ahead of a loop what is the same in every iteration",
             .run = [](hlod::sdk::Module module) { hlod::sdk::Hoister(module).run(); },
             .options = {{"max-growth", hlod::sdk::kRealOption, "1",
                          "How many times larger than its inputs a hoisted result may be, or inf"}},
             .alias = "licm"})
