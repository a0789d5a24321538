#include "analysis/memory/trace_watch.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <utility>

#include "analysis/flow/call_graph.h"
#include "analysis/flow/operands.h"
#include "analysis/memory/plain_operations.h"

namespace hlod {

TraceWatch::Difference TraceWatch::take(const Analyses& analyses) {
  const CallGraph& calls = analyses.call_graph();
  const ChangeSet changes = feed_.take();
  Difference difference;
  if (!std::exchange(is_new_, false) && !changes.header && changes.computations.empty() &&
      changes.callers_changed.empty() && compare(calls, changes, difference)) {
    return difference;
  }
  outlines_.clear();
  outlines_.reserve(module_.instruction_capacity());
  for (const ComputationId computation : module_.computations()) {
    for (const InstructionId id : module_.instructions(computation)) {
      outlines_[id] = outline_of(calls, id);
    }
  }
  return {Difference::kAnything};
}

TraceWatch::Role TraceWatch::role_of(const CallGraph& calls, InstructionId id) const {
  const Instruction& instruction = module_[id];
  // An index may decide a trip count, or whether a fusion reads what it overwrites.
  if (may_be_index(instruction.shape) || !module_.control_predecessors(id).empty()) return kOther;
  Role role = kOther;
  if (const PlainKind kind = plain_kind(instruction); kind != PlainKind::kNotPlain) {
    role = kind == PlainKind::kElementwise ? kElementwise : kReadsWhole;
  } else if (!has_side_effect(instruction)) {
    if (instruction.opcode == Opcode::kConstant) role = kConstant;
    if (instruction.opcode == Opcode::kBitcast) role = kBitcast;
  }
  const ComputationId parent = module_.parent(id);
  if (!calls.is_fused(parent)) return role;
  // Whether a fusion can work in place depends on all else in it, and on an output fusion's `add`.
  const bool may_accumulate =
      module_.is_root(id) && std::ranges::any_of(module_.callers(parent), [&](Use caller) {
        return module_[caller.user].attributes.text(Attr::kKind) == "kOutput";
      });
  return (role == kElementwise || role == kConstant) && !may_accumulate ? kFused : kOther;
}

TraceWatch::Outline TraceWatch::outline_of(const CallGraph& calls, InstructionId id) const {
  if (!module_.contains(id)) return {};
  Outline outline{role_of(calls, id), module_.parent(id), module_.previous(id)};
  if (outline.role != kOther) outline.operands = module_[id].operands;
  return outline;
}

// Returns false, and leaves the outlines in any state, if more than plain operations differ.
bool TraceWatch::compare(const CallGraph& calls, const ChangeSet& changes, Difference& difference) {
  const absl::flat_hash_set<InstructionId> reshaped(changes.reshaped.begin(),
                                                    changes.reshaped.end());
  std::vector<InstructionId> neighbours;  // Those that another may now precede.
  for (const InstructionId id : changes.instructions) {
    const Outline before = std::exchange(outlines_[id], outline_of(calls, id));
    const Outline& now = outlines_[id];
    if (before.role == kOther || now.role == kOther) return false;
    if (before.role == kAbsent && now.role == kAbsent) continue;
    const bool is_remade = before.role != now.role || reshaped.contains(id) ||
                           before.operands.size() != now.operands.size();
    if (!is_remade && before.operands == now.operands && before.previous == now.previous) continue;
    if (before.role == kFused || now.role == kFused) return false;

    difference.extent = Difference::kPlainOperations;
    difference.changed.push_back(id);
    if (is_remade) difference.remade.push_back(id);
    for (const Outline* side : {&before, &now}) {
      for (size_t i = 0; i < side->operands.size(); ++i) {
        if (is_remade || before.operands[i] != now.operands[i]) {
          difference.operands.push_back(side->operands[i]);
        }
      }
    }
    if (now.role != kAbsent) neighbours.push_back(module_.next(id));
    if (before.role == kAbsent) continue;
    if (!before.previous) {
      neighbours.push_back(module_.first(before.parent));
    } else if (module_.contains(before.previous)) {
      neighbours.push_back(module_.next(before.previous));
    }
  }
  for (const InstructionId id : neighbours) {
    if (id) outlines_[id].previous = module_.previous(id);
  }
  return true;
}

}  // namespace hlod
