#include "analysis/flow/loop_invariants.h"

#include <algorithm>

#include "analysis/flow/call_graph.h"
#include "analysis/flow/operands.h"

namespace hlod {
namespace {

bool routes_state(Opcode opcode) {
  return opcode == Opcode::kParameter || opcode == Opcode::kGetTupleElement ||
         opcode == Opcode::kTuple || opcode == Opcode::kWhile;
}

// Hoisting a broadcast or an iota only trades work for memory, and a copy in a loop is there to be
// made anew.
bool is_worth_a_hint(Opcode opcode) {
  return !is_free_to_repeat(opcode) && opcode != Opcode::kBroadcast && opcode != Opcode::kIota &&
         opcode != Opcode::kCopy;
}

}  // namespace

bool is_free_to_repeat(Opcode opcode) {
  return opcode == Opcode::kConstant || opcode == Opcode::kTuple || opcode == Opcode::kBitcast ||
         opcode == Opcode::kGetTupleElement || opcode == Opcode::kReshape;
}

InstructionId LoopInvariants::origin(InstructionId id) const {
  return facts_.get(id).origin ? facts_.get(id).origin : id;
}

bool LoopInvariants::is_unchanged(ComputationId body, int64_t element) const {
  const auto found = bodies_.find(body);
  return found != bodies_.end() && element >= 0 && element < std::ssize(found->second.unchanged) &&
         found->second.unchanged[element];
}

void LoopInvariants::update() {
  if (feed_.empty()) return;
  const ChangeSet changes = feed_.take();
  for (const InstructionId id : changes.instructions) {
    for (const InstructionId caller : effects_.recheck(id)) enqueue(caller);
    note_change(id);
    if (!module_.contains(id)) continue;
    for (const ComputationId callee : module_[id].callees) check_role(callee);
  }
  for (const ComputationId id : changes.callers_changed) check_role(id);
  for (const ComputationId id : changes.computations) {
    check_role(id);
    mark_rerouted(id);
  }
  for (const InstructionId id : changes.users_changed) enqueue(id);
  propagate();
}

void LoopInvariants::check_role(ComputationId id) {
  const bool is_body = module_.contains(id) && is_loop_body(module_, id);
  if (is_body == bodies_.contains(id)) return;
  is_body ? void(bodies_[id]) : void(bodies_.erase(id));
  if (!module_.contains(id)) return;
  for (const InstructionId each : module_.instructions(id)) note_change(each);
}

void LoopInvariants::note_change(InstructionId id) {
  const auto body = module_.contains(id) ? bodies_.find(module_.parent(id)) : bodies_.end();
  if (facts_.get(id).routes_state) mark_rerouted(facts_.get(id).body);
  if (body == bodies_.end()) {
    if (facts_.get(id).body) facts_[id] = {};
    recomputed_.erase(id);
    reads_by_origin_.erase(id);
    return;
  }
  Facts& facts = facts_[id];
  facts = {body->first, {}, facts.is_invariant, routes_state(module_[id].opcode)};
  if (facts.routes_state) mark_rerouted(body->first);
  if (module_[id].opcode == Opcode::kGetTupleElement) body->second.element_reads.insert(id);
  enqueue(id);
}

void LoopInvariants::mark_rerouted(ComputationId id) {
  if (module_.contains(id) && bodies_.contains(id)) rerouted_.emplace(module_.order(id), id);
}

void LoopInvariants::enqueue(InstructionId id) {
  if (!module_.contains(id) || !bodies_.contains(module_.parent(id))) return;
  queue_.emplace(module_.order(module_.parent(id)), module_.order(id), id);
}

void LoopInvariants::propagate() {
  while (!rerouted_.empty()) follow_state(rerouted_.extract(rerouted_.begin()).value().second);
  while (!queue_.empty()) check(std::get<InstructionId>(queue_.extract(queue_.begin()).value()));
}

void LoopInvariants::follow_state(ComputationId id) {
  const auto found = bodies_.find(id);
  if (found == bodies_.end()) return;
  Body& body = found->second;
  absl::erase_if(body.element_reads, [&](InstructionId read) {
    return !module_.contains(read) || module_.parent(read) != id ||
           module_[read].opcode != Opcode::kGetTupleElement;
  });
  std::vector<InstructionId> reads(body.element_reads.begin(), body.element_reads.end());
  std::ranges::sort(reads, {}, [&](InstructionId read) { return module_.order(read); });
  for (const InstructionId read : reads) {
    const InstructionId source = facts_[read].origin = find_origin(read);
    if (source != read) reads_by_origin_[source].insert(read);
    enqueue(read);
  }

  std::vector<bool> unchanged;
  const InstructionId root = module_[id].root;
  if (root && module_[root].opcode == Opcode::kTuple) {
    for (const InstructionId next : module_[root].operands) {
      unchanged.push_back(parameter_element(module_, origin(next)) == std::ssize(unchanged));
    }
  }
  if (std::exchange(body.unchanged, unchanged) == unchanged) return;
  for (const Use caller : module_.callers(id)) mark_rerouted(module_.parent(caller.user));
}

InstructionId LoopInvariants::find_origin(InstructionId id) const {
  const int64_t element = module_[id].attributes.integer(Attr::kIndex);
  const Instruction* source = &module_.operand(id, 0);
  while (source->opcode == Opcode::kWhile && is_unchanged(source->while_body(), element)) {
    source = &module_[source->operands[0]];
  }
  const bool is_found =
      source->opcode == Opcode::kTuple && element >= 0 && element < std::ssize(source->operands);
  return is_found ? origin(source->operands[element]) : id;
}

void LoopInvariants::check(InstructionId id) {
  if (!bodies_.contains(module_.parent(id))) return;
  ++work_;
  const bool invariant = computes_invariant(id);
  if (std::exchange(facts_[id].is_invariant, invariant) != invariant) {
    for (const Use use : module_.uses(id)) enqueue(use.user);
    if (const auto reads = reads_by_origin_.find(id); reads != reads_by_origin_.end()) {
      for (const InstructionId read : reads->second) enqueue(read);
    }
  }
  const bool counts = invariant && is_worth_a_hint(module_[id].opcode) && !module_.uses(id).empty();
  counts ? void(recomputed_.insert(id)) : void(recomputed_.erase(id));
}

bool LoopInvariants::computes_invariant(InstructionId id) {
  const Instruction& instruction = module_[id];
  if (instruction.shape.is_token()) return false;
  if (const int64_t element = parameter_element(module_, id); element >= 0) {
    return is_unchanged(module_.parent(id), element);
  }
  if (!module_.control_predecessors(id).empty() || !module_.control_successors(id).empty()) {
    return false;
  }
  if (origin(id) != id) return is_invariant(origin(id));
  return instruction.opcode != Opcode::kParameter && instruction.opcode != Opcode::kPlaceholder &&
         std::ranges::all_of(instruction.operands,
                             [&](InstructionId operand) { return is_invariant(operand); }) &&
         !effects_.of(instruction);
}

}  // namespace hlod
