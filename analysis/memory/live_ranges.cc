#include "analysis/memory/live_ranges.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <utility>

#include "analysis/flow/dataflow.h"
#include "analysis/memory/buffer_accesses.h"
#include "support/id.h"

namespace hlod {
namespace {

class LiveRangeFinder {
 public:
  explicit LiveRangeFinder(const Analyses& analyses)
      : module_(analyses.module()), dataflow_(analyses.dataflow()), read_only_(module_) {}

  LiveRanges run() {
    flatten();
    for (const InstructionId id : ranges_.steps) define_values(id);
    for (const InstructionId id : ranges_.steps) extend_values(id);
    return std::move(ranges_);
  }

 private:
  struct Steps {
    uint32_t begin = 0, end = 0;
    bool is_entered = false;
  };

  // With a stack of its own, since calls may nest to any depth.
  void flatten() {
    std::vector<InstructionId> stack;
    const auto enter = [&](ComputationId id) {
      if (std::exchange(computations_[id].is_entered, true)) return false;
      computations_[id].begin = ranges_.steps.size();
      if (module_.first(id)) stack.push_back(module_.first(id));
      return true;
    };
    for (enter(module_.entry()); !stack.empty();) {
      const InstructionId id = stack.back();
      const Instruction& instruction = module_[id];
      if (instruction.opcode == Opcode::kWhile && enter(instruction.while_condition())) continue;
      if (is_control_flow(instruction.opcode) && std::ranges::any_of(instruction.callees, enter)) {
        continue;
      }
      steps_[id] = ranges_.steps.size();
      ranges_.steps.push_back(id);
      computations_[module_.parent(id)].end = ranges_.steps.size();
      module_.next(id) ? void(stack.back() = module_.next(id)) : stack.pop_back();
    }
  }

  void define_values(InstructionId id) {
    const bool is_parameter = module_[id].opcode == Opcode::kParameter;
    for (uint32_t node = 0; node < module_[id].shape.node_count(); ++node) {
      const Slot slot = dataflow_.graph().slots().at({id, node});
      if (!dataflow_.defines(slot)) continue;
      const uint32_t begin = is_parameter ? computations_[module_.parent(id)].begin : steps_[id];
      const bool is_the_callers = is_parameter && read_only_.contains({id, node});
      numbers_[slot] = ranges_.values.size();
      ranges_.values.push_back({begin, is_the_callers ? last_step() : steps_[id], {id, node}});
    }
  }

  void extend_values(InstructionId id) {
    // A loop's initial state lasts until the body has received it, and a call needs only what its
    // callee does.
    uint32_t last_use = steps_[id], last_table_use = steps_[id];
    if (module_.is_root(id)) last_use = computations_[module_.parent(id)].end;
    for (const Use use : module_.uses(id)) {
      const Instruction& user = module_[use.user];
      if (user.opcode == Opcode::kGetTupleElement && !module_.is_root(use.user)) {
        last_table_use = std::max(last_table_use, steps_[use.user]);
      } else if (user.opcode == Opcode::kWhile) {
        const InstructionId state = module_.parameter(user.while_body(), 0);
        last_use = std::max(last_use, steps_[state ? state : use.user]);
      } else if (user.opcode != Opcode::kCall) {
        last_use = std::max(last_use, steps_[use.user]);
      }
    }
    for (uint32_t node = 0; node < module_[id].shape.node_count(); ++node) {
      const uint32_t end =
          std::min(std::max(last_use, node == 0 ? last_table_use : 0), last_step());
      for (const Slot value : dataflow_.ssa_values(dataflow_.graph().slots().at({id, node}))) {
        const auto found = numbers_.find(value);
        if (found == numbers_.end()) continue;
        Lifetime& lifetime = ranges_.values[found->second];
        lifetime.end = std::max(lifetime.end, end);
      }
    }
  }

  uint32_t last_step() const { return ranges_.steps.size() - 1; }

  const Module& module_;
  const Dataflow& dataflow_;
  const ReadOnlyValues read_only_;
  LiveRanges ranges_;
  SideTable<InstructionId, uint32_t> steps_;
  SideTable<ComputationId, Steps> computations_;
  absl::flat_hash_map<Slot, size_t> numbers_;  // In `ranges_.values`.
};

}  // namespace

LiveRanges live_ranges_of(const Analyses& analyses) { return LiveRangeFinder(analyses).run(); }

}  // namespace hlod
