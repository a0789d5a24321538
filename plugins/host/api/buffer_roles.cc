#include "plugins/host/api/buffer_roles.h"

#include <algorithm>

#include "analysis/flow/alias_classes.h"
#include "analysis/flow/call_graph.h"
#include "analysis/flow/forwarding.h"
#include "analysis/flow/in_place.h"
#include "analysis/flow/uses.h"
#include "analysis/memory/buffer_accesses.h"

namespace hlod {
namespace {

// The value that brings a buffer into being, or none if a caller, a callee or an operand does.
// `values` are in the order of the text, so those of the outermost computation come last.
Position first_in_buffer(const Analyses& analyses, const std::vector<Position>& values) {
  const Module& module = analyses.module();
  const ComputationId outermost = module.parent(values.back().instruction);
  Position first;
  for (const Position value : values) {
    if (module.parent(value.instruction) != outermost) continue;
    if (module[value.instruction].opcode == Opcode::kParameter) return {};
    if (!first.instruction) first = value;
  }
  const bool is_plain = !is_control_flow(module[first.instruction].opcode) &&
                        analyses.in_place().pairs(first.instruction).empty();
  return is_plain ? first : Position{};
}

}  // namespace

BufferRoles::BufferRoles(const Analyses& analyses) {
  const Module& module = analyses.module();
  for (const Part& output : Part(module, module[module.entry()].root).leaves()) {
    if (!has_bytes(output.shape())) continue;
    for (const Position value : analyses.ssa_values(output.position())) {
      for (const Position at : positions_of_value(analyses.dataflow(), value)) {
        add(at.instruction, kOutput);
      }
    }
  }
  bool any_shared = false;
  for (const Slot leader : analyses.alias_classes().leaders()) {
    const std::vector<Position> values =
        analyses.dataflow().graph().positions(analyses.alias_classes().values_with(leader));
    if (values.size() < 2 || !has_bytes(Part::at(module, values[0]).shape())) continue;
    mark_buffer(analyses, values);
    any_shared = true;
  }
  if (!any_shared || module.header().is_scheduled) return;
  for (const ComputationId id : module.computations()) {
    if (analyses.call_graph().is_sequential(id)) mark_order(module, id);
  }
}

void BufferRoles::mark_buffer(const Analyses& analyses, const std::vector<Position>& values) {
  const Module& module = analyses.module();
  const Position first = first_in_buffer(analyses, values);
  for (size_t i = 0; i < values.size(); ++i) {
    const InstructionId definer = values[i].instruction;
    const ComputationId home = module.parent(definer);
    const std::vector<Position> positions = positions_of_value(analyses.dataflow(), values[i]);
    // The last value of a computation lasts to its end, unless it goes where others can write.
    const bool is_last =
        module[definer].opcode != Opcode::kParameter &&
        (i + 1 == values.size() || module.parent(values[i + 1].instruction) != home) &&
        std::ranges::all_of(positions,
                            [&](Position at) { return module.parent(at.instruction) == home; });
    const uint8_t roles = (is_last ? 0 : kOverwritten) | (values[i] == first ? 0 : kPlaced);
    for (const Position at : positions) add(at.instruction, roles);
  }
}

// Callees come first.
void BufferRoles::mark_order(const Module& module, ComputationId computation) {
  for (const InstructionId id : module.instructions(computation)) {
    const Instruction& instruction = module[id];
    const auto any_has = [&](const auto& ids, uint8_t role) {
      return std::ranges::any_of(ids, [&](InstructionId other) { return has(other, role); });
    };
    if (instruction.opcode != Opcode::kParameter && !only_forwards(instruction)) {
      const bool writes =
          has(id, kPlaced) || std::ranges::any_of(instruction.callees, [&](ComputationId callee) {
            return writes_.get(callee) != 0;
          });
      if (writes) {
        writes_[computation] = 1;
        add(id, kBeforeWrite);
      }
      if (writes || any_has(instruction.operands, kOverwritten)) add(id, kAccess | kAfterAccess);
    }
    if (any_has(instruction.operands, kAfterAccess) ||
        any_has(module.control_predecessors(id), kAfterAccess)) {
      add(id, kAfterAccess);
    }
  }
  for (InstructionId id = module.last(computation); id; id = module.previous(id)) {
    if (!has(id, kBeforeWrite)) continue;
    for (const InstructionId operand : module[id].operands) add(operand, kBeforeWrite);
    for (const InstructionId earlier : module.control_predecessors(id)) add(earlier, kBeforeWrite);
  }
}

}  // namespace hlod
