#include "ir/eval/device_groups.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <numeric>

#include "ir/core/attribute_views.h"
#include "ir/syntax/attributes/replica_groups.h"
#include "support/error.h"

namespace hlod::eval {
namespace {

constexpr int64_t kMostSimulatedDevices = 4096;
constexpr int64_t kDevicesWhereUnstated = 4;

// What the numbers in `replica_groups` and `source_target_pairs` name.
enum class GroupMode : uint8_t { kReplicas, kPartitions, kReplicasWithAllPartitions, kDevices };

GroupMode group_mode(const Instruction& collective) {
  if (!collective.attributes.has(Attr::kChannelId)) return GroupMode::kReplicas;
  if (!info(collective.opcode).has_attribute(Attr::kUseGlobalDeviceIds))
    return GroupMode::kPartitions;
  return collective.attributes.flag(Attr::kUseGlobalDeviceIds)
             ? GroupMode::kDevices
             : GroupMode::kReplicasWithAllPartitions;
}

// The size of the one group of a collective that lists none, as far as its shapes tell. Else zero.
int64_t implied_group_size(const Module& module, const Instruction& collective) {
  const Ints& dimensions = collective.attributes.ints(Attr::kDimensions);
  if (collective.opcode == Opcode::kAllToAll && dimensions.empty())
    return std::ssize(collective.operands);
  if (dimensions.empty() || collective.opcode == Opcode::kRaggedAllToAll) return 0;
  const Shape& whole =
      collective.opcode == Opcode::kAllGatherStart ? collective.shape.element(1) : collective.shape;
  const int64_t result = (whole.is_tuple() ? whole.element(0) : whole).dimension(dimensions[0]);
  const int64_t operand = module[collective.operands[0]].shape.dimension(dimensions[0]);
  if (operand <= 0 || result <= 0) return 0;
  if (collective.opcode == Opcode::kAllToAll) return std::gcd(operand, kDevicesWhereUnstated);
  return std::max(operand, result) / std::min(operand, result);
}

// What the instructions of a module say about the number of replicas, or of partitions.
struct Axis {
  int64_t count(bool has_stated_counts) const {
    if (needed > 0) return needed;
    return is_observed && !has_stated_counts ? kDevicesWhereUnstated : 1;
  }

  int64_t needed = 0;
  bool is_observed = false;
};

struct DeviceUse {
  void note(const Module& module, const Instruction& instruction) {
    replicas.is_observed |= instruction.opcode == Opcode::kReplicaId;
    partitions.is_observed |= instruction.opcode == Opcode::kPartitionId;
    if (!starts_exchange(instruction.opcode)) return;
    const GroupMode mode = group_mode(instruction);
    Axis& axis = mode == GroupMode::kDevices      ? devices
                 : mode == GroupMode::kPartitions ? partitions
                                                  : replicas;
    axis.is_observed = true;
    partitions.is_observed |= mode == GroupMode::kReplicasWithAllPartitions;
    const std::vector<Ints> groups = written_groups(instruction);
    for (const Ints& group : groups) {
      for (const int64_t id : group)
        axis.needed = std::max(axis.needed, std::min(id, kMostSimulatedDevices) + 1);
    }
    // With a channel and one replica, a group that lists nothing spans the partitions.
    Axis& spanned = mode == GroupMode::kReplicasWithAllPartitions ? devices : axis;
    if (groups.empty())
      spanned.needed = std::max(spanned.needed, implied_group_size(module, instruction));
  }

  Axis replicas, partitions, devices;
};

bool states_device_counts(const ModuleHeader& header) {
  return std::ranges::any_of(header.other_attributes, [](const auto& attribute) {
    return attribute.first == "replica_count" || attribute.first == "num_partitions";
  });
}

}  // namespace

bool is_permute(Opcode opcode) {
  return opcode == Opcode::kCollectivePermute || opcode == Opcode::kCollectivePermuteStart;
}

bool starts_exchange(Opcode opcode) {
  return info(opcode).is(OpcodeInfo::kCollective) && info(opcode).has_attribute(Attr::kChannelId);
}

std::vector<Ints> written_groups(const Instruction& collective) {
  return is_permute(collective.opcode)
             ? int_lists_of(collective.attributes, Attr::kSourceTargetPairs)
             : replica_groups_of(collective.attributes).expand();
}

bool is_replicated(const Instruction& parameter) {
  const Ints& flags = parameter.attributes.ints(Attr::kParameterReplication);
  return (!flags.empty() && std::ranges::count(flags, 0) == 0) ||
         parameter.attributes.text(Attr::kSharding) == "{replicated}";
}

std::vector<Ints> device_groups(const Instruction& collective, DeviceCounts counts) {
  const auto [replicas, partitions] = counts;
  const GroupMode mode = group_mode(collective);
  const int64_t ids = mode == GroupMode::kDevices      ? replicas * partitions
                      : mode == GroupMode::kPartitions ? partitions
                                                       : replicas;
  std::vector<Ints> lists = written_groups(collective);
  for (const Ints& list : lists) {
    if (std::ranges::any_of(list, [&](int64_t id) { return id < 0 || id >= ids; }))
      throw Error("it names a device that the module does not have");
  }
  if (lists.empty() || is_permute(collective.opcode)) {
    lists = {Ints(ids)};
    std::iota(lists[0].begin(), lists[0].end(), 0);
  }
  if (mode == GroupMode::kDevices) return lists;

  const bool lists_partitions = mode == GroupMode::kPartitions;
  std::vector<Ints> groups;
  for (const Ints& list : lists) {
    for (int64_t other = 0; other < (lists_partitions ? replicas : partitions); ++other) {
      if (other == 0 || mode != GroupMode::kReplicasWithAllPartitions) groups.emplace_back();
      for (const int64_t id : list)
        groups.back().push_back(lists_partitions ? other * partitions + id
                                                 : id * partitions + other);
    }
  }
  return groups;
}

DeviceCounts devices_to_simulate(std::span<const Module* const> modules) {
  DeviceUse use;
  for (const Module* module : modules) {
    for (const ComputationId computation : module->computations()) {
      for (const InstructionId id : module->instructions(computation))
        use.note(*module, (*module)[id]);
    }
  }
  if (!use.replicas.is_observed && !use.partitions.is_observed && !use.devices.is_observed)
    return {};
  const ModuleHeader& header = modules.front()->header();
  const bool is_stated = states_device_counts(header);
  DeviceCounts counts = device_counts_of(header);
  if (counts.replicas == 1)
    counts.replicas = use.replicas.count(is_stated || use.devices.needed > 0);
  if (counts.partitions == 1) {
    counts.partitions = std::max(use.partitions.count(is_stated || use.devices.needed > 0),
                                 (use.devices.needed + counts.replicas - 1) / counts.replicas);
  }
  if (std::max(counts.replicas, counts.partitions) > kMostSimulatedDevices ||
      counts.replicas * counts.partitions > kMostSimulatedDevices) {
    throw Error(absl::StrCat("it needs more than ", kMostSimulatedDevices, " devices"));
  }
  return counts;
}

}  // namespace hlod::eval
