#include "ir/text/print_order.h"

#include <algorithm>
#include <ranges>

namespace hlod {

std::vector<ComputationId> PrintOrder::computations() const {
  struct Visit {
    ComputationId computation;
    InstructionId next;  // To look at, once it has started.
    bool has_started = false;
  };
  std::vector<ComputationId> order;
  std::vector<Visit> stack;
  IdSet<ComputationId> started;
  SideTable<ComputationId, InstructionId> pushed_by;
  for (const ComputationId top : module_.computations()) {
    if (module_.callers(top).empty()) stack.push_back({top});
    while (!stack.empty()) {
      Visit& visit = stack.back();
      if (!visit.has_started) {
        visit = {visit.computation, module_.first(visit.computation), true};
        if (!started.insert(visit.computation)) stack.pop_back();
      } else if (!visit.next) {
        order.push_back(visit.computation);
        stack.pop_back();
      } else {
        const InstructionId caller = std::exchange(visit.next, module_.next(visit.next));
        // A branch that is named twice takes its later place.
        for (const ComputationId callee : module_[caller].callees | std::views::reverse) {
          if (std::exchange(pushed_by[callee], caller) != caller) stack.push_back({callee});
        }
      }
    }
  }
  return order;
}

std::vector<InstructionId> PrintOrder::instructions(ComputationId computation) {
  std::vector<InstructionId> order;
  order.reserve(module_.size(computation));
  if (is_scheduled(computation)) {
    for (const InstructionId id : module_.instructions(computation)) order.push_back(id);
    return order;
  }
  for (const InstructionId id : module_.instructions(computation)) {
    if (module_.uses(id).empty()) visit(id, order);
  }
  return order;
}

bool PrintOrder::is_scheduled(ComputationId computation) const {
  const auto is_fusion = [&](Use use) { return module_[use.user].opcode == Opcode::kFusion; };
  return module_.header().is_scheduled &&
         std::ranges::none_of(module_.callers(computation), is_fusion);
}

void PrintOrder::visit(InstructionId start, std::vector<InstructionId>& order) {
  const auto push = [&](InstructionId id) {
    if (states_.get(id) == State::kNew) stack_.push_back(id);
  };
  push(start);
  while (!stack_.empty()) {
    const InstructionId id = stack_.back();
    State& state = states_[id];
    if (state != State::kNew) {
      if (state == State::kOpen) order.push_back(id);
      state = State::kDone;
      stack_.pop_back();
      continue;
    }
    state = State::kOpen;
    std::ranges::for_each(module_[id].operands | std::views::reverse, push);
    std::ranges::for_each(module_.control_predecessors(id), push);
  }
}

}  // namespace hlod
