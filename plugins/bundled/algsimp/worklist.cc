#include "worklist.h"

#include <algorithm>

namespace hlod::algsimp {
namespace {

// How many operands deep a rule may ask whether something has one user.
constexpr int kSoleUserReach = 2;

bool comes_later(Instruction a, Instruction b) { return b.precedes(a); }

// No rule looks through these.
bool hides_its_operands(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  return opcode == kCall || opcode == kWhile || opcode == kConditional || opcode == kFusion ||
         opcode == kCustomCall;
}

}  // namespace

void Worklist::start(Changes changes) {
  if (changes.everything) {
    ++sweep_;
    covers_everything_ = true;
    pending_ = std::move(changes.instructions);
    std::ranges::reverse(pending_);
    return;
  }
  restart(changes);
  for (const Instruction changed : changes.instructions) {
    add(changed, 0);
    add_dependents(changed);
    if (!changed.is(kSlice) && !changed.is(kSort)) continue;
    // It may have lost an in-place mark.
    for (const Instruction operand : changed.operands()) add(operand, 2);
  }
  for (const Computation changed : changes.computations) {
    add_callers(changed);
    add_sole_user(changed.root());
  }
  // It may have ceased to be the body of a fusion.
  for (const Computation callee : changes.callers_changed) {
    for (const Instruction inside : callee.instructions()) add(inside, 0);
  }
}

void Worklist::restart(const Changes& own_changes) {
  ++sweep_;
  covers_everything_ = false;
  for (const Instruction used : own_changes.users_changed) add_sole_user(used);
}

Instruction Worklist::pop() {
  if (pending_.empty()) return {};
  if (!covers_everything_) std::ranges::pop_heap(pending_, comes_later);
  const Instruction next = pending_.back();
  pending_.pop_back();
  return next;
}

void Worklist::add_dependents(Instruction old) {
  if (covers_everything_) return;
  add_users(old, kReach - 1);
  add_callers(old.parent());
}

void Worklist::add(Instruction instruction, int reach) {
  Mark& mark = marks_[instruction];
  if (mark.sweep != sweep_) {
    mark = {sweep_, 0};
    pending_.push_back(instruction);
    std::ranges::push_heap(pending_, comes_later);
  }
  if (reach <= mark.reach || hides_its_operands(instruction)) return;
  mark.reach = reach;
  add_users(instruction, reach - 1);
}

void Worklist::add_users(Instruction instruction, int reach) {
  for (const Instruction user : instruction.users()) add(user, reach);
}

void Worklist::add_sole_user(Instruction instruction) {
  if (!instruction) return;
  if (const Instruction user = instruction.only_user()) add(user, kSoleUserReach - 1);
}

void Worklist::add_callers(Computation computation) {
  if (callers_added_[computation] == sweep_ || computation.size() > kMaxCalleeSize) return;
  callers_added_[computation] = sweep_;
  for (const Instruction caller : computation.callers()) add(caller, 1);
}

}  // namespace hlod::algsimp
