#include "precedence.h"

#include <algorithm>
#include <unordered_set>

namespace hlod::sdk {
namespace {

// A redundant edge does no harm, so the search for one gives up soon.
constexpr size_t kMostEdgesToSearch = 96;

std::vector<Instruction> predecessors(Instruction step) {
  std::vector<Instruction> all = step.operands();
  for (const Instruction earlier : step.control_predecessors()) all.push_back(earlier);
  return all;
}

bool exists_from_the_start(Instruction step) {
  while (step.is(Opcode::kGetTupleElement) && !step.has_control_edges()) step = step.operand(0);
  return (step.is(Opcode::kParameter) || step.is(Opcode::kConstant)) && !step.has_control_edges();
}

bool visibly_waits(Instruction later, Instruction earlier) {
  std::vector<Instruction> queue = {later};
  for (size_t i = 0; i < queue.size() && queue.size() < kMostEdgesToSearch; ++i) {
    const Instruction step = queue[i];
    if (step.operand_count() > kMostEdgesToSearch) continue;
    for (const Instruction before : predecessors(step)) {
      if (before == earlier) return true;
      if (earlier.precedes(before) && std::ranges::count(queue, before) == 0) {
        queue.push_back(before);
      }
    }
  }
  return false;
}

}  // namespace

void ensure_order(Instruction earlier, Instruction later) {
  const bool ends_anyway = later.is_root() && later.is(Opcode::kTuple) && later.use_count() == 0;
  if (earlier == later || ends_anyway || exists_from_the_start(earlier)) return;
  if (!visibly_waits(later, earlier)) earlier.add_control_successor(later);
}

void remove_copy(Instruction copy, Instruction source) {
  const std::vector<Instruction> before = predecessors(copy);
  const std::vector<Instruction> users = copy.users(), successors = copy.control_successors();
  for (const Instruction later : successors) copy.remove_control_successor(later);
  copy.replace_uses_with(source);
  copy.remove();
  for (const Instruction earlier : before) {
    for (const Instruction later : successors) ensure_order(earlier, later);
    if (earlier == source) continue;
    for (const Instruction later : users) ensure_order(earlier, later);
  }
}

void take_place_of(Instruction step, Instruction replacement) {
  for (const Instruction earlier : step.control_predecessors()) ensure_order(earlier, replacement);
  for (const Instruction later : step.control_successors()) {
    step.remove_control_successor(later);
    ensure_order(replacement, later);
  }
  step.replace_uses_with(replacement);
  step.remove();
}

void retire(Instruction step, Instruction replacement) {
  std::vector<Instruction> work = {step}, remaining;
  while (!work.empty()) {
    const Instruction next = work.back();
    work.pop_back();
    if (!next.exists()) continue;
    if (next.use_count() > 0 || next.is_root() || next.is(Opcode::kParameter) ||
        next.has_side_effect()) {
      remaining.push_back(next);
      continue;
    }
    for (const Instruction earlier : predecessors(next)) work.push_back(earlier);
    next.remove();
  }
  for (const Instruction earlier : remaining) {
    if (earlier.exists()) ensure_order(earlier, replacement);
  }
}

bool Precedence::propose(Instruction earlier, Instruction later) {
  if (earlier == later) return false;
  const size_t floor = rank(later);
  if (rank(earlier) >= floor) {
    std::vector<Instruction> ancestors = {earlier};
    std::unordered_set<Instruction> seen = {earlier};
    for (size_t i = 0; i < ancestors.size(); ++i) {
      std::vector<Instruction> before = predecessors(ancestors[i]);
      if (const auto more = waits_for_.find(ancestors[i]); more != waits_for_.end()) {
        before.insert(before.end(), more->second.begin(), more->second.end());
      }
      work_ += before.size();
      for (const Instruction step : before) {
        if (step == later) return false;
        if (rank(step) >= floor && seen.insert(step).second) ancestors.push_back(step);
      }
    }
    for (const Instruction step : ancestors) ranks_[step] = floor;
  }
  waits_for_[later].push_back(earlier);
  proposed_.push_back(later);
  return true;
}

void Precedence::withdraw(size_t keep) {
  for (; proposed_.size() > keep; proposed_.pop_back()) waits_for_[proposed_.back()].pop_back();
}

size_t Precedence::rank(Instruction step) {
  if (const auto known = ranks_.find(step); known != ranks_.end()) return known->second;
  const Computation parent = step.parent();
  if (!ranks_.contains(parent.root())) {
    size_t place = 0;
    for (const Instruction each : parent.instructions()) ranks_[each] = place++;
    return ranks_[step];
  }
  size_t lowest = 0;  // The step is new.
  for (const Instruction before : predecessors(step)) lowest = std::max(lowest, rank(before));
  return ranks_[step] = lowest;
}

}  // namespace hlod::sdk
