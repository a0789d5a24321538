#include "analysis/cost/collectives.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "analysis/cost/device_groups.h"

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

}  // namespace

CollectiveFinder::CollectiveFinder(const Module& module, std::optional<int64_t> assumed_trips)
    : module_(module),
      assumed_trips_(assumed_trips),
      feed_(module),
      index_(module, is_collective),
      executions_(module, assumed_trips) {}

std::vector<Collective> CollectiveFinder::find() {
  if (!feed_.empty()) {
    const ChangeSet changes = feed_.take();
    index_.update(changes);
    executions_.update(changes);
  }
  const DeviceGroups groups(module_.header());
  std::vector<Collective> collectives;
  for (const InstructionId id : index_.in_order()) {
    const ComputationId computation = module_.parent(id);
    if (executions_.of(computation) == 0) continue;
    Collective& collective = collectives.emplace_back(synchronous_form(module_[id]));
    collective.instruction = start_of(module_, id);
    collective.done = done_of(module_, collective.instruction);
    collective.executions = executions_.of(computation);
    collective.unknown_loop = executions_.unknown_loop_around(computation);
    DeviceGroups::Group group = groups.of(module_[id]);
    collective.group_size = group.size;
    collective.mesh_axes = std::move(group.axes);
  }
  if (module_.header().is_scheduled) add_overlaps(collectives);
  std::ranges::stable_sort(collectives, std::greater(), &Collective::total_bytes);
  return collectives;
}

void CollectiveFinder::add_overlaps(std::vector<Collective>& collectives) {
  absl::flat_hash_map<InstructionId, Cost> work_before;
  absl::flat_hash_set<ComputationId> computations;
  for (const Collective& collective : collectives) {
    if (!collective.done) continue;
    work_before.try_emplace(collective.instruction);
    work_before.try_emplace(collective.done);
    computations.insert(module_.parent(collective.done));
  }
  if (computations.empty()) return;
  if (!cost_) cost_.emplace(module_, assumed_trips_);
  cost_->update();
  for (const ComputationId computation : computations) {
    Cost sum;
    for (const InstructionId id : module_.instructions(computation)) {
      if (const auto end = work_before.find(id); end != work_before.end()) end->second = sum;
      if (is_overlapping_work(module_, module_[id])) sum += cost_->inclusive(id);
    }
  }
  for (Collective& collective : collectives) {
    if (!collective.done) continue;
    collective.overlap = work_before[collective.done] + work_before[collective.instruction] * -1;
  }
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
