#include "analysis/memory/order.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <queue>

#include "analysis/flow/in_place.h"
#include "analysis/flow/reached_computations.h"
#include "analysis/memory/plan.h"
#include "ir/core/side_effects.h"

namespace hlod {
namespace {

using Ranks = SideTable<InstructionId, uint32_t>;  // From 1; zero for dead code.

int64_t bytes_defined(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::kParameter:
    case Opcode::kConstant:
    case Opcode::kTuple:
    case Opcode::kGetTupleElement:
    case Opcode::kBitcast:
      return 0;
    default:
      return instruction.shape.byte_size();
  }
}

// Depth first, so that a value is made just before its first user needs it.
std::vector<InstructionId> post_order(const Module& module, std::span<const InstructionId> goals,
                                      Ranks& ranks) {
  std::vector<InstructionId> order;
  std::vector<std::pair<InstructionId, size_t>> stack;
  for (const InstructionId goal : goals) {
    if (ranks.get(goal) == 0) stack.emplace_back(goal, 0);
    while (!stack.empty()) {
      const InstructionId id = stack.back().first;
      const size_t i = stack.back().second++;
      const auto& operands = module[id].operands;
      const auto earlier = module.control_predecessors(id);
      if (i < operands.size() + earlier.size()) {
        const InstructionId next = i < operands.size() ? operands[i] : earlier[i - operands.size()];
        if (ranks.get(next) == 0) stack.emplace_back(next, 0);
      } else {
        order.push_back(id);
        ranks[id] = order.size();
        stack.pop_back();
      }
    }
  }
  return order;
}

// Follows the post-order, with three exceptions. What frees as much as it takes runs as soon as
// it can. What overwrites a value waits for the value's other readers, which spares a copy. And a
// copy into a result, which is there because the result's buffer is busy, runs last.
class ListScheduler {
 public:
  ListScheduler(const Analyses& analyses, std::vector<InstructionId> order, const Ranks& ranks,
                std::span<const InstructionId> effects)
      : module_(analyses.module()), order_(std::move(order)), ranks_(ranks), nodes_(order_.size()) {
    for (const InstructionId id : order_) link(analyses, id);
    link_results(module_.parent(order_.back()));
    for (const InstructionId id : order_) {
      for (const InstructionId operand : module_[id].operands) {
        if (is_reader(id, operand)) ++node(operand).readers_left;
      }
    }
    for (size_t i = 1; i < effects.size(); ++i) {
      node(effects[i - 1]).next_effect = effects[i];
      ++node(effects[i]).waits_for;
    }
    for (Node& target : nodes_) {
      if (target.readers_left == 0) release_writers(target);
    }
  }

  std::vector<InstructionId> run() {
    for (const InstructionId id : order_) offer(id);
    std::vector<InstructionId> schedule;
    while (!ready_.empty()) {
      const InstructionId id = order_[ready_.top().second];
      ready_.pop();
      if (std::exchange(node(id).is_done, true)) continue;
      schedule.push_back(id);
      finish(id);
    }
    return schedule;
  }

 private:
  enum Urgency : uint8_t { kAtOnce, kInTurn, kHeldBack, kLast };
  struct Node {
    int64_t bytes = 0, bytes_freed = 0;
    uint32_t waits_for = 0, uses_left = 0, readers_left = 0, targets_in_use = 0;
    bool is_done = false, is_copy_of_result = false;
    InstructionId next_effect;
    absl::InlinedVector<InstructionId, 2> writers;
  };

  Node& node(InstructionId id) { return nodes_[ranks_.get(id) - 1]; }
  bool is_live(InstructionId id) const { return ranks_.get(id) != 0; }

  void link(const Analyses& analyses, InstructionId id) {
    const Instruction& instruction = module_[id];
    Node& self = node(id);
    self.bytes = bytes_defined(instruction);
    self.waits_for = instruction.operands.size() + module_.control_predecessors(id).size();
    for (const InstructionId operand : instruction.operands) ++node(operand).uses_left;
    for (const InPlacePair& pair : analyses.in_place().pairs(id)) {
      if (pair.operand_node == 0) overwrite(id, instruction.operands[pair.operand]);
    }
    if (instruction.opcode == Opcode::kWhile && module_.operand(id, 0).opcode == Opcode::kTuple) {
      for (const InstructionId element : module_.operand(id, 0).operands) {
        if (node(element).bytes > 0) overwrite(id, element);
      }
    }
  }

  // A body's results overwrite the loop state, and the entry's overwrite donated parameters.
  void link_results(ComputationId computation) {
    const InstructionId root = module_[computation].root;
    const bool is_tuple = module_[root].opcode == Opcode::kTuple;
    const std::span<const InstructionId> results =
        is_tuple ? std::span<const InstructionId>(module_[root].operands) : std::span(&root, 1);
    for (const InstructionId result : results) {
      node(result).is_copy_of_result =
          module_[result].opcode == Opcode::kCopy && node(result).uses_left <= 1;
    }
    const auto replaces = [&](size_t index, InstructionId target) {
      if (index < results.size() && target && is_live(target) && node(results[index]).bytes > 0) {
        overwrite(results[index], target);
      }
    };
    if (computation == module_.entry()) {
      for (const OutputAlias& alias : module_.header().input_output_aliases) {
        replaces(alias.output_index.empty() ? 0 : alias.output_index[0],
                 module_.parameter(computation, alias.operand));
      }
    }
    const InstructionId state = module_.parameter(computation, 0);
    if (!is_tuple || !state || !is_loop_body(module_, computation)) return;
    for (const Use use : module_.uses(state)) {
      if (module_[use.user].opcode != Opcode::kGetTupleElement) continue;
      replaces(module_[use.user].attributes.integer(Attr::kIndex), use.user);
    }
  }

  // The writer's own reading of what it overwrites does not hold it back.
  void overwrite(InstructionId writer, InstructionId target) {
    node(target).writers.push_back(writer);
    ++node(writer).targets_in_use;
    overwrites_.insert({writer, target});
  }

  bool is_reader(InstructionId user, InstructionId operand) const {
    return !overwrites_.contains({user, operand});
  }

  void offer(InstructionId id) {
    const Node& self = node(id);
    if (self.waits_for > 0 || self.is_done) return;
    const Urgency urgency = self.is_copy_of_result           ? kLast
                            : self.targets_in_use > 0        ? kHeldBack
                            : self.bytes_freed >= self.bytes ? kAtOnce
                                                             : kInTurn;
    ready_.emplace(urgency, ranks_.get(id) - 1);
  }

  void release_writers(Node& target) {
    for (const InstructionId writer : target.writers) {
      if (--node(writer).targets_in_use == 0) offer(writer);
    }
  }

  void credit_last_user(InstructionId id) {
    for (const Use use : module_.uses(id)) {
      if (!is_live(use.user) || node(use.user).is_done) continue;
      int64_t& freed = node(use.user).bytes_freed;
      freed = add_bytes(freed, node(id).bytes);
      offer(use.user);
    }
  }

  void finish(InstructionId id) {
    for (const InstructionId operand : module_[id].operands) {
      Node& used = node(operand);
      if (--used.uses_left == 1) credit_last_user(operand);
      if (is_reader(id, operand) && --used.readers_left == 0) release_writers(used);
    }
    const auto unblock = [&](InstructionId later) {
      if (later && is_live(later) && --node(later).waits_for == 0) offer(later);
    };
    if (node(id).uses_left == 1) credit_last_user(id);
    for (const Use use : module_.uses(id)) unblock(use.user);
    for (const InstructionId later : module_.control_successors(id)) unblock(later);
    unblock(node(id).next_effect);
  }

  using Candidate = std::pair<Urgency, uint32_t>;

  const Module& module_;
  std::vector<InstructionId> order_;
  const Ranks& ranks_;
  std::vector<Node> nodes_;
  absl::flat_hash_set<std::pair<InstructionId, InstructionId>> overwrites_;  // Writer and target.
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> ready_;
};

}  // namespace

Schedule default_schedule(const Analyses& analyses) {
  const Module& module = analyses.module();
  const ReachedComputations reached(module);
  SideEffects side_effects(module);
  Ranks ranks;
  Schedule schedule;
  for (const ComputationId id : module.computations()) {
    if (!reached.runs(id) || !module[id].root) continue;
    const auto all = module.instructions(id);
    if (module.header().is_scheduled) {
      schedule[id].assign(all.begin(), all.end());
      continue;
    }
    std::vector<InstructionId> effects;
    std::copy_if(all.begin(), all.end(), std::back_inserter(effects),
                 [&](InstructionId each) { return side_effects.of(module[each]); });
    std::vector<InstructionId> goals = effects;
    goals.push_back(module[id].root);
    schedule[id] = ListScheduler(analyses, post_order(module, goals, ranks), ranks, effects).run();
  }
  return schedule;
}

}  // namespace hlod
