#include "analysis/flow/uses.h"

#include <algorithm>

#include "analysis/flow/reach.h"

namespace hlod {
namespace {

// As opposed to only passing on a pointer to it.
bool reads(Opcode user, uint32_t node) {
  switch (user) {
    case Opcode::kTuple:
    case Opcode::kDomain:
      return false;
    case Opcode::kGetTupleElement:
    case Opcode::kCopy:
      return node == 0;
    default:
      return true;
  }
}

}  // namespace

std::vector<Position> positions_of_value(const Dataflow& dataflow, Position value) {
  const FlowGraph& graph = dataflow.graph();
  const Slot definition = graph.slots().at(value);
  if (!dataflow.defines(definition)) return {};
  return graph.positions(reach(definition, [&](Slot slot, auto add) {
    for (LinkId link : graph.links().out(slot)) {
      if (!graph.is(link, Flow::kValue)) continue;
      const Slot set = dataflow.set_at(graph.links().to(link));
      if (set == definition || dataflow.merges().is_union(set)) add(graph.links().to(link));
    }
  }));
}

std::vector<ValueUse> uses_of_value(const Dataflow& dataflow, Position value) {
  const Module& module = dataflow.graph().module();
  const std::vector<Position> positions = positions_of_value(dataflow, value);
  // A root that passes the value on uses it: the computation's caller is going to read it.
  absl::flat_hash_set<InstructionId> roots;
  for (const Position& position : positions) {
    if (module.is_root(position.instruction)) roots.insert(position.instruction);
  }
  std::vector<ValueUse> uses;
  for (const auto [instruction, node] : positions) {
    for (const auto [user, operand] : module.uses(instruction)) {
      if (reads(module[user].opcode, node) || roots.contains(user)) {
        uses.push_back({user, operand, node});
      }
    }
  }
  std::ranges::sort(uses, [&](const ValueUse& a, const ValueUse& b) {
    return a.user == b.user ? a < b : module.precedes(a.user, b.user);
  });
  return uses;
}

}  // namespace hlod
