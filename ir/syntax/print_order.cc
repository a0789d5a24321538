#include "ir/syntax/print_order.h"

#include <algorithm>

#include "support/reversed.h"

namespace hlod {
namespace {

// The instructions that have callees, by computation and in order, without a look at the others.
SideTable<ComputationId, std::vector<InstructionId>> call_sites(const Module& module) {
  SideTable<ComputationId, std::vector<InstructionId>> sites;
  for (const ComputationId callee : module.computations()) {
    for (const Use use : module.callers(callee)) {
      if (use.index == 0) sites[module.parent(use.user)].push_back(use.user);
    }
  }
  for (const ComputationId id : module.computations()) {
    std::ranges::sort(sites[id], {}, [&](InstructionId site) { return module.order(site); });
  }
  return sites;
}

bool is_scheduled(const Module& module, ComputationId computation) {
  const auto is_fusion = [&](Use use) { return module[use.user].opcode == Opcode::kFusion; };
  return module.header().is_scheduled &&
         std::ranges::none_of(module.callers(computation), is_fusion);
}

}  // namespace

std::vector<ComputationId> computations_in_print_order(const Module& module) {
  struct Visit {
    ComputationId computation;
    size_t next_site = 0;
  };
  const auto sites = call_sites(module);
  std::vector<ComputationId> order;
  std::vector<Visit> stack;
  IdSet<ComputationId> started;
  SideTable<ComputationId, InstructionId> pushed_by;
  for (const ComputationId top : module.computations()) {
    if (module.callers(top).empty()) stack.push_back({top});
    while (!stack.empty()) {
      auto& [computation, next_site] = stack.back();
      if (next_site == 0 && !started.insert(computation)) {
        stack.pop_back();
      } else if (next_site == sites.get(computation).size()) {
        order.push_back(computation);
        stack.pop_back();
      } else {
        const InstructionId site = sites.get(computation)[next_site++];
        // A branch that is named twice takes its later place.
        for (const ComputationId callee : reversed(module[site].callees)) {
          if (std::exchange(pushed_by[callee], site) != site) stack.push_back({callee});
        }
      }
    }
  }
  return order;
}

const std::vector<InstructionId>& InstructionOrder::of(ComputationId computation) {
  order_.clear();
  if (is_scheduled(module_, computation)) {
    for (const InstructionId id : module_.instructions(computation)) order_.push_back(id);
    return order_;
  }
  edges_.clear();
  for (const InstructionId id : module_.instructions(computation)) {
    Node& node = nodes_[id.index];
    node.next_edge = static_cast<uint32_t>(edges_.size());
    for (const InstructionId predecessor : reversed(module_.control_predecessors(id))) {
      edges_.push_back(predecessor);
    }
    for (const InstructionId operand : module_[id].operands) edges_.push_back(operand);
    node.end_edge = static_cast<uint32_t>(edges_.size());
    // Edges lead backwards, so all that this reaches is already there.
    if (module_.uses(id).empty()) visit(id);
  }
  return order_;
}

void InstructionOrder::visit(InstructionId start) {
  const auto reach = [&](InstructionId id) {
    if (!std::exchange(nodes_[id.index].is_reached, true)) stack_.push_back(id);
  };
  reach(start);
  while (!stack_.empty()) {
    Node& node = nodes_[stack_.back().index];
    if (node.next_edge < node.end_edge) {
      reach(edges_[node.next_edge++]);
    } else {
      order_.push_back(stack_.back());
      stack_.pop_back();
    }
  }
}

}  // namespace hlod
