#include "analysis/memory/shared_outputs.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <optional>

#include "analysis/flow/in_place.h"

namespace hlod {
namespace {

// Whether it is worth building the analyses to ask for its pairs.
bool may_update_twice(const Module& module, InstructionId id) {
  const Instruction& instruction = module[id];
  if (!instruction.shape.is_tuple()) return false;
  if (instruction.attributes.has(Attr::kOutputToOperandAliasing) ||
      updated_operand_count(instruction) > 1) {
    return true;
  }
  return instruction.opcode == Opcode::kFusion &&
         std::ranges::any_of(module.instructions(instruction.callees[0]), [&](InstructionId inner) {
           return updated_operand_count(module[inner]) > 0 ||
                  module[inner].opcode == Opcode::kFusion;
         });
}

std::optional<std::pair<uint32_t, uint32_t>> shared_outputs(const Analyses& analyses,
                                                            InstructionId id) {
  const Instruction& instruction = analyses.module()[id];
  absl::flat_hash_map<Position, uint32_t> outputs;
  for (const InPlacePair& pair : analyses.in_place().pairs(id)) {
    const Position operand{instruction.operands[pair.operand], pair.operand_node};
    const uint32_t first = outputs.try_emplace(operand, pair.output).first->second;
    if (first != pair.output) return std::pair(first, pair.output);
  }
  return std::nullopt;
}

}  // namespace

std::vector<Fault> SharedOutputChecker::faults(absl::FunctionRef<const Analyses&()> analyses) {
  if (!module_.header().is_scheduled) return {};
  ChangeSet changes = feed_.take();
  std::vector<InstructionId>& changed = changes.instructions;
  absl::flat_hash_set<ComputationId> seen;
  const auto add_fusions_of = [&](ComputationId id) {
    if (changes.everything || !module_.contains(id) || !seen.insert(id).second) return;
    for (const Use caller : module_.callers(id)) {
      if (module_[caller.user].opcode == Opcode::kFusion) changed.push_back(caller.user);
    }
  };
  for (const ComputationId id : changes.computations) add_fusions_of(id);
  for (size_t i = 0; i < changed.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    const InstructionId id = changed[i];
    shared_.erase(id);
    if (!module_.contains(id)) continue;
    add_fusions_of(module_.parent(id));
    if (!may_update_twice(module_, id)) continue;
    if (const auto outputs = shared_outputs(analyses(), id)) shared_[id] = *outputs;
  }

  std::vector<Fault> faults;
  for (const auto& [id, nodes] : shared_) {
    faults.push_back({.where = {id},
                      .severity = Severity::kWarning,
                      .code = "outputs-share-buffer",
                      .message = position_text(module_, {id, nodes.first}) + " and " +
                                 position_text(module_, {id, nodes.second}) +
                                 " share a buffer: both are written over the same operand"});
  }
  return faults;
}

}  // namespace hlod
