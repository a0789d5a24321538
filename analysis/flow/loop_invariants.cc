#include "analysis/flow/waste.h"

#include <algorithm>

namespace hlod {
namespace {

bool is_cheap_to_repeat(Opcode opcode) {
  using enum Opcode;
  // A copy in a loop is there to be made anew.
  return opcode == kConstant || opcode == kTuple || opcode == kGetTupleElement ||
         opcode == kBitcast || opcode == kReshape || opcode == kBroadcast || opcode == kIota ||
         opcode == kCopy;
}

bool has_control_edges(const Module& module, InstructionId id) {
  return !module.control_predecessors(id).empty() || !module.control_successors(id).empty();
}

void set_member(std::set<InstructionId>& set, InstructionId id, bool is_member) {
  is_member ? void(set.insert(id)) : void(set.erase(id));
}

}  // namespace

void Waste::update() {
  if (feed_.empty()) return;
  const ChangeSet changes = feed_.take();
  is_judging_all_ = changes.everything;
  if (changes.everything) facts_.reserve(module_.instruction_capacity());
  note_state_changes(changes);
  for (const InstructionId id : changes.instructions) recount(id);
  for (const InstructionId id : changes.users_changed) enqueue(id);
  for (const ComputationId id : changes.computations) recounted_.insert(id);
  for (const ComputationId id : recounted_.take()) review(id);
  for (const ComputationId id : rewired_.take()) {
    if (!module_.contains(id) || summaries_[id].loops == 0) continue;
    for (const InstructionId state : module_.parameters(id)) {
      for (const Use use : module_.uses(state)) enqueue(use.user);
    }
  }
  if (changes.everything) {
    for (const InstructionId id : changes.instructions) judge(id);
  }
  while (!queue_.empty()) judge(std::get<InstructionId>(queue_.extract(queue_.begin()).value()));
}

// Which elements a body passes on depends on its parameter, the reads of it, and its root.
void Waste::note_state_changes(const ChangeSet& changes) {
  for (const ComputationId id : changes.computations) rewired_.insert(id);
  for (const InstructionId id : changes.instructions) {
    if (!module_.contains(id)) continue;
    if (facts_.get(id).reads_state || reads_state(id) || module_.is_root(id)) {
      rewired_.insert(module_.parent(id));
    }
    if (facts_.get(id).is_parameter != (module_[id].opcode == Opcode::kParameter)) {
      rewired_.insert(module_.parent(id));
      for (const Use use : module_.uses(id)) enqueue(use.user);
    }
  }
}

void Waste::recount(InstructionId id) {
  Facts& facts = facts_[id];
  const bool exists = module_.contains(id);
  const bool is_loop = exists && module_[id].opcode == Opcode::kWhile;
  const auto count_loop = [&](int32_t step) {
    if (!facts.loop_body) return;
    summaries_[facts.loop_body].loops += step;
    recounted_.insert(facts.loop_body);
  };
  count_loop(-1);
  facts.loop_body = is_loop ? module_[id].while_body() : ComputationId{};
  count_loop(1);

  const ComputationId parent = exists ? module_.parent(id) : ComputationId{};
  if (parent != facts.parent && std::exchange(facts.has_effect, false)) {
    --summaries_[facts.parent].effects;
    recounted_.insert(facts.parent);
  }
  facts.parent = parent;
  if (exists) return enqueue(id);
  facts = {};
  unused_.erase(id);
  recomputed_.erase(id);
}

// Passes on what has changed about a computation as a whole.
void Waste::review(ComputationId id) {
  Summary& summary = summaries_[id];
  const bool is_effectful = summary.effects > 0, is_loop_body = summary.loops > 0;
  const bool effect_changed = std::exchange(summary.was_effectful, is_effectful) != is_effectful;
  const bool role_changed = std::exchange(summary.was_loop_body, is_loop_body) != is_loop_body;
  if (!module_.contains(id)) return;
  if (summary.root != module_[id].root) {
    enqueue(std::exchange(summary.root, module_[id].root));
    enqueue(summary.root);
  }
  if (effect_changed) {
    for (const Use use : module_.callers(id)) enqueue(use.user);
  }
  if (role_changed) {
    for (const InstructionId each : module_.instructions(id)) enqueue(each);
  }
}

void Waste::judge(InstructionId id) {
  ++work_;
  Facts& facts = facts_[id];
  const Opcode opcode = module_[id].opcode;
  facts.is_parameter = opcode == Opcode::kParameter;
  facts.reads_state = reads_state(id);
  if (facts.has_effect != has_effect(id)) {
    facts.has_effect = !facts.has_effect;
    summaries_[facts.parent].effects += facts.has_effect ? 1 : -1;
    review(facts.parent);
  }
  if (facts.is_invariant != is_invariant(id)) {
    facts.is_invariant = !facts.is_invariant;
    for (const Use use : module_.uses(id)) enqueue(use.user);
  }
  set_member(unused_, id, is_unused(id));
  set_member(recomputed_, id,
             facts.is_invariant && !is_cheap_to_repeat(opcode) && !module_.uses(id).empty());
}

void Waste::enqueue(InstructionId id) {
  if (is_judging_all_ || !id || !module_.contains(id)) return;
  queue_.emplace(module_.order(module_.parent(id)), module_.order(id), id);
}

bool Waste::reads_state(InstructionId id) const {
  return module_[id].opcode == Opcode::kGetTupleElement &&
         module_.operand(id, 0).opcode == Opcode::kParameter;
}

// A placeholder is given none, or every slip of the finger would reach all the callers.
bool Waste::has_effect(InstructionId id) const {
  const Instruction& instruction = module_[id];
  if (instruction.opcode == Opcode::kPlaceholder) return false;
  return has_side_effect(instruction) ||
         std::ranges::any_of(instruction.callees,
                             [&](ComputationId c) { return summaries_.get(c).effects > 0; });
}

bool Waste::is_invariant(InstructionId id) const {
  const Instruction& instruction = module_[id];
  const Facts& facts = facts_.get(id);
  if (summaries_.get(facts.parent).loops == 0) return false;
  if (facts.reads_state) {
    const Instruction& root = module_[module_[facts.parent].root];
    const int64_t index = instruction.attributes.integer(Attr::kIndex);
    if (root.opcode != Opcode::kTuple || index < 0 || index >= std::ssize(root.operands)) {
      return false;
    }
    const InstructionId next = root.operands[index];
    return !instruction.shape.is_token() && reads_state(next) &&
           module_[next].attributes.integer(Attr::kIndex) == index;
  }
  return !facts.is_parameter && instruction.opcode != Opcode::kPlaceholder && !facts.has_effect &&
         !instruction.shape.is_token() && !has_control_edges(module_, id) &&
         std::ranges::all_of(instruction.operands,
                             [&](InstructionId o) { return facts_.get(o).is_invariant; });
}

bool Waste::is_unused(InstructionId id) const {
  const Facts& facts = facts_.get(id);
  return module_.uses(id).empty() && !module_.is_root(id) && !facts.is_parameter &&
         !facts.has_effect && module_[id].opcode != Opcode::kPlaceholder &&
         !has_control_edges(module_, id);
}

}  // namespace hlod
