#include "analysis/memory/order.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>
#include <queue>
#include <span>
#include <utility>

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

// Follows the post-order, with three exceptions. What frees as much as it takes runs as soon as
// it can. What overwrites a value waits for the value's other readers, which spares a copy. And a
// copy into a result, which is there because the result's buffer is busy, runs last.
//
// It works on numbers in post-order, so that the module is read only once.
class ListScheduler {
 public:
  ListScheduler(const Analyses& analyses, ComputationId computation, Ranks& ranks,
                std::span<const InstructionId> effects)
      : analyses_(analyses), module_(analyses.module()), ranks_(ranks) {
    nodes_.reserve(module_.size(computation));
    operands_.reserve(2 * module_.size(computation));
    for (const InstructionId effect : effects) visit(effect);
    visit(module_[computation].root);
    link_results(computation);
    for (size_t i = 1; i < effects.size(); ++i) {
      orderings_.emplace_back(number_of(effects[i - 1]), number_of(effects[i]));
    }
    list_successors();
    for (uint32_t user = 0; user < nodes_.size(); ++user) {
      for (const uint32_t operand : operands_of(user)) {
        if (is_reader(user, operand)) ++nodes_[operand].readers_left;
      }
    }
    for (uint32_t target = 0; target < nodes_.size(); ++target) {
      if (nodes_[target].readers_left == 0) release_writers(target);
    }
  }

  std::vector<InstructionId> run() {
    for (uint32_t number = 0; number < nodes_.size(); ++number) offer(number);
    std::vector<InstructionId> schedule;
    schedule.reserve(nodes_.size());
    for (auto* queue = ready_.begin(); queue != ready_.end();) {
      if (queue->empty()) {
        ++queue;
        continue;
      }
      const uint32_t number = queue->top();
      queue->pop();
      if (std::exchange(nodes_[number].is_done, true)) continue;
      schedule.push_back(nodes_[number].instruction);
      finish(number);
      queue = ready_.begin();
    }
    return schedule;
  }

 private:
  enum Urgency : uint8_t { kAtOnce, kInTurn, kHeldBack, kLast, kUrgencyCount };
  struct Node {
    int64_t bytes = 0, bytes_freed = 0;
    InstructionId instruction;
    uint32_t operands_end = 0, successors_end = 0;
    uint32_t waits_for = 0, uses_left = 0, readers_left = 0, targets_in_use = 0;
    uint32_t users_left = 0;  // The exclusive or of their numbers, which gives the last.
    bool is_done = false, is_copy_of_result = false, is_writer = false, is_target = false;
  };

  uint32_t number_of(InstructionId id) const { return ranks_.get(id) - 1; }
  bool is_live(InstructionId id) const { return ranks_.get(id) != 0; }
  std::span<const uint32_t> part_of(const std::vector<uint32_t>& all, uint32_t Node::*end,
                                    uint32_t number) const {
    return std::span(all)
        .first(nodes_[number].*end)
        .subspan(number == 0 ? 0 : nodes_[number - 1].*end);
  }
  std::span<const uint32_t> operands_of(uint32_t number) const {
    return part_of(operands_, &Node::operands_end, number);
  }

  // Depth first, so that a value is made just before its first user needs it.
  void visit(InstructionId goal) {
    struct Visit {
      InstructionId id;
      std::span<const InstructionId> operands, earlier;  // Those that are left.
    };
    std::vector<Visit> stack;
    const auto enter = [&](InstructionId id) {
      if (is_live(id)) return;
      stack.push_back({id, module_[id].operands, module_.control_predecessors(id)});
      for (const InstructionId operand : stack.back().operands) {
        if (!is_live(operand)) module_.prefetch(operand);
      }
    };
    for (enter(goal); !stack.empty();) {
      Visit& top = stack.back();
      auto& left = top.operands.empty() ? top.earlier : top.operands;
      if (left.empty()) {
        add_node(top.id);
        stack.pop_back();
      } else {
        enter(std::exchange(left, left.subspan(1)).front());
      }
    }
  }

  void add_node(InstructionId id) {
    const Instruction& instruction = module_[id];
    const uint32_t number = nodes_.size();
    ranks_[id] = number + 1;
    for (const InstructionId operand : instruction.operands) {
      Node& used = nodes_[operands_.emplace_back(number_of(operand))];
      ++used.uses_left;
      used.users_left ^= number;
    }
    nodes_.push_back({.bytes = bytes_defined(instruction),
                      .instruction = id,
                      .operands_end = static_cast<uint32_t>(operands_.size())});
    for (const InstructionId earlier : module_.control_predecessors(id)) {
      orderings_.emplace_back(number_of(earlier), number);
    }
    for (const InPlacePair& pair : analyses_.in_place().pairs(id)) {
      if (pair.operand_node == 0) overwrite(id, instruction.operands[pair.operand]);
    }
    if (instruction.opcode == Opcode::kWhile && module_.operand(id, 0).opcode == Opcode::kTuple) {
      for (const InstructionId element : module_.operand(id, 0).operands) {
        if (nodes_[number_of(element)].bytes > 0) overwrite(id, element);
      }
    }
  }

  void list_successors() {
    for (const auto& [earlier, later] : orderings_) ++nodes_[earlier].successors_end;
    uint32_t begin = 0;
    for (Node& node : nodes_) begin += std::exchange(node.successors_end, begin) + node.uses_left;
    successors_.resize(begin);
    const auto link = [&](uint32_t earlier, uint32_t later) {
      successors_[nodes_[earlier].successors_end++] = later;
      ++nodes_[later].waits_for;
    };
    for (uint32_t user = 0; user < nodes_.size(); ++user) {
      for (const uint32_t operand : operands_of(user)) link(operand, user);
    }
    for (const auto& [earlier, later] : orderings_) link(earlier, later);
  }

  // A body's results overwrite the loop state, and the entry's overwrite donated parameters.
  void link_results(ComputationId computation) {
    const InstructionId root = module_[computation].root;
    const bool is_tuple = module_[root].opcode == Opcode::kTuple;
    const std::span<const InstructionId> results =
        is_tuple ? std::span<const InstructionId>(module_[root].operands) : std::span(&root, 1);
    for (const InstructionId result : results) {
      nodes_[number_of(result)].is_copy_of_result =
          module_[result].opcode == Opcode::kCopy && nodes_[number_of(result)].uses_left <= 1;
    }
    const auto replaces = [&](size_t index, InstructionId target) {
      if (index < results.size() && target && is_live(target) &&
          nodes_[number_of(results[index])].bytes > 0) {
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
  void overwrite(InstructionId writer_id, InstructionId target_id) {
    const uint32_t writer = number_of(writer_id), target = number_of(target_id);
    writers_[target].push_back(writer);
    overwrites_.insert({writer, target});
    ++nodes_[writer].targets_in_use;
    nodes_[writer].is_writer = nodes_[target].is_target = true;
  }

  bool is_reader(uint32_t user, uint32_t operand) const {
    return !nodes_[user].is_writer || !overwrites_.contains({user, operand});
  }

  void offer(uint32_t number) {
    const Node& self = nodes_[number];
    if (self.waits_for > 0 || self.is_done) return;
    const Urgency urgency = self.is_copy_of_result           ? kLast
                            : self.targets_in_use > 0        ? kHeldBack
                            : self.bytes_freed >= self.bytes ? kAtOnce
                                                             : kInTurn;
    ready_[urgency].push(number);
  }

  void release_writers(uint32_t target) {
    if (!nodes_[target].is_target) return;
    for (const uint32_t writer : writers_[target]) {
      if (--nodes_[writer].targets_in_use == 0) offer(writer);
    }
  }

  void credit_last_user(const Node& used) {
    if (used.uses_left != 1) return;
    int64_t& freed = nodes_[used.users_left].bytes_freed;
    freed = add_bytes(freed, used.bytes);
    offer(used.users_left);
  }

  void finish(uint32_t number) {
    for (const uint32_t operand : operands_of(number)) {
      Node& used = nodes_[operand];
      --used.uses_left;
      used.users_left ^= number;
      credit_last_user(used);
      if (is_reader(number, operand) && --used.readers_left == 0) release_writers(operand);
    }
    credit_last_user(nodes_[number]);
    for (const uint32_t later : part_of(successors_, &Node::successors_end, number)) {
      if (--nodes_[later].waits_for == 0) offer(later);
    }
  }

  using Queue = std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>>;

  const Analyses& analyses_;
  const Module& module_;
  Ranks& ranks_;
  std::vector<Node> nodes_;
  std::vector<uint32_t> operands_, successors_;           // Of each node in turn.
  std::vector<std::pair<uint32_t, uint32_t>> orderings_;  // The edges that carry no data.
  absl::flat_hash_map<uint32_t, absl::InlinedVector<uint32_t, 2>> writers_;  // By target.
  absl::flat_hash_set<std::pair<uint32_t, uint32_t>> overwrites_;            // Writer and target.
  std::array<Queue, kUrgencyCount> ready_;
};

}  // namespace

Schedule default_schedule(const Analyses& analyses) {
  const Module& module = analyses.module();
  const ReachedComputations reached(module);
  SideEffects side_effects(module);
  Ranks ranks;
  ranks.reserve(module.instruction_capacity());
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
    schedule[id] = ListScheduler(analyses, id, ranks, effects).run();
  }
  return schedule;
}

}  // namespace hlod
