#include "analysis/cost/collectives.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "analysis/cost/device_groups.h"
#include "analysis/cost/executions.h"
#include "analysis/cost/module_cost.h"

namespace hlod {
namespace {

bool is_done_opcode(Opcode opcode) { return name_of(opcode).ends_with("-done"); }

bool is_collective(const Instruction& instruction) {
  if (instruction.opcode == Opcode::kRecv)
    return !instruction.attributes.flag(Attr::kIsHostTransfer);
  return info(instruction.opcode).is(OpcodeInfo::kCollective) &&
         !is_done_opcode(instruction.opcode);
}

// The shape of a start may also hold its operands and its state.
Collective synchronous_form(const Instruction& instruction) {
  const Shape& shape = instruction.shape;
  const auto part = [&](int64_t i) { return i < shape.tuple_size() ? shape.element(i) : shape; };
  switch (instruction.opcode) {
    case Opcode::kAllGatherStart:
      return {.opcode = Opcode::kAllGather, .result = part(1)};
    case Opcode::kAllReduceStart:
      return {.opcode = Opcode::kAllReduce, .result = shape};
    case Opcode::kCollectivePermuteStart:
      return {.opcode = Opcode::kCollectivePermute, .result = part(1)};
    case Opcode::kRecv:
      return {.opcode = Opcode::kRecv, .result = part(0)};
    default:
      return {.opcode = instruction.opcode, .result = shape};
  }
}

// The `async-start` that wraps an operation, or else the operation.
InstructionId start_of(const Module& module, InstructionId id) {
  const auto callers = module.callers(module.parent(id));
  const bool is_wrapped =
      callers.size() == 1 && module[callers[0].user].opcode == Opcode::kAsyncStart;
  return is_wrapped && module.is_root(id) ? callers[0].user : id;
}

InstructionId done_of(const Module& module, InstructionId start) {
  for (InstructionId link = start; link;) {
    const InstructionId last = std::exchange(link, {});
    for (const Use use : module.uses(last)) {
      if (use.index != 0) continue;
      if (is_done_opcode(module[use.user].opcode)) return use.user;
      if (module[use.user].opcode == Opcode::kAsyncUpdate) link = use.user;
    }
  }
  return {};
}

// Communication, and the steps that only begin or end something, hide no latency.
bool is_overlapping_work(const Module& module, const Instruction& instruction) {
  if (instruction.opcode == Opcode::kAsyncStart) {
    return !is_collective(module[module[instruction.callees[0]].root]);
  }
  return !is_collective(instruction) && !is_done_opcode(instruction.opcode) &&
         instruction.opcode != Opcode::kAsyncUpdate && instruction.opcode != Opcode::kSend;
}

void add_overlaps(const Module& module, std::optional<int64_t> assumed_trips,
                  std::vector<Collective>& collectives) {
  if (std::ranges::none_of(collectives, [](const Collective& found) { return !!found.done; }))
    return;
  const ModuleCost cost(module, assumed_trips);
  std::vector<Cost> work_before(module.instruction_capacity());
  for (const ComputationId computation : module.computations()) {
    Cost sum;
    for (const InstructionId id : module.instructions(computation)) {
      work_before[id.index] = sum;
      if (is_overlapping_work(module, module[id])) sum += cost.inclusive(id);
    }
  }
  for (Collective& collective : collectives) {
    if (!collective.done) continue;
    collective.overlap =
        work_before[collective.done.index] + work_before[collective.instruction.index] * -1;
  }
}

}  // namespace

std::vector<Collective> find_collectives(const Module& module,
                                         std::optional<int64_t> assumed_trips) {
  const Executions executions(module, assumed_trips);
  const DeviceGroups groups(module.header());
  std::vector<Collective> collectives;
  for (const ComputationId computation : module.computations()) {
    if (executions.of(computation) == 0) continue;
    for (const InstructionId id : module.instructions(computation)) {
      if (!is_collective(module[id])) continue;
      Collective& collective = collectives.emplace_back(synchronous_form(module[id]));
      collective.instruction = start_of(module, id);
      collective.done = done_of(module, collective.instruction);
      collective.executions = executions.of(computation);
      collective.unknown_loop = executions.unknown_loop_around(computation);
      DeviceGroups::Group group = groups.of(module[id]);
      collective.group_size = group.size;
      collective.mesh_axes = std::move(group.axes);
    }
  }
  if (module.header().is_scheduled) add_overlaps(module, assumed_trips, collectives);
  std::ranges::stable_sort(collectives, std::greater(), &Collective::total_bytes);
  return collectives;
}

// The partitioner removes the user's mesh and the calls that mark shardings.
bool awaits_partitioning(const Module& module) {
  const ModuleHeader& header = module.header();
  if (header.is_scheduled || device_counts_of(header).partitions == 1) return false;
  for (const auto& [key, value] : header.other_attributes) {
    if (value.find("xla.sdy.meshes") != std::string::npos) return true;
  }
  for (const ComputationId computation : module.computations()) {
    for (const InstructionId id : module.instructions(computation)) {
      if (module[id].attributes.text(Attr::kCustomCallTarget) == "\"Sharding\"") return true;
    }
  }
  return false;
}

}  // namespace hlod
