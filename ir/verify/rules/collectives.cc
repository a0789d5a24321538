// Operations among devices.
#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "ir/syntax/attributes/replica_groups.h"
#include "ir/verify/device_counts.h"
#include "ir/verify/rules/rules.h"

namespace hlod::verify {
namespace {

Participants participants_in(Check& check) {
  if (check.attributes().flag(Attr::kUseGlobalDeviceIds) &&
      !check.attributes().has(Attr::kChannelId)) {
    check.fail(Attr::kUseGlobalDeviceIds, Code::kReplicaGroups,
               "use_global_device_ids needs a channel_id");
  }
  return participants_of(check.instruction(), check.device_counts());
}

void require_all_devices(Check& check, int64_t count, const Participants& all) {
  if (all.count == 1 || all.count == count) return;
  check.fail(Attr::kReplicaGroups, Code::kReplicaGroups, "the groups hold ", Count{count, all.noun},
             ", but the module has ", all.count);
}

void require_partition(Check& check, const std::vector<Ints>& groups, const Participants& all) {
  int64_t count = 0;
  for (const Ints& group : groups) {
    if (group.empty()) check.fail(Attr::kReplicaGroups, Code::kReplicaGroups, "a group is empty");
    count += std::ssize(group);
  }
  std::vector<bool> seen(count);
  for (const Ints& group : groups) {
    for (int64_t id : group) {
      if (id < 0 || id >= count || seen[id]) {
        check.fail(Attr::kReplicaGroups, Code::kReplicaGroups, "the groups must hold each of 0 to ",
                   count - 1, " once, found ", id, id >= 0 && id < count ? " twice" : "");
      }
      seen[id] = true;
    }
  }
  require_all_devices(check, count, all);
}

enum class GroupSizes : uint8_t { kAny, kEqual };

// Checks the groups and returns how many devices the first has: one if nothing says.
int64_t group_size(Check& check, GroupSizes sizes) {
  const Participants all = participants_in(check);
  const ReplicaGroups written = replica_groups_of(check.attributes());
  // A short notation is a partition by its form, and may stand for a million devices.
  if (!written.is_listed()) {
    require_all_devices(check, written.count() * written.size(), all);
    return written.size() * all.devices_each;
  }
  const std::vector<Ints>& groups = written.listed;
  if (groups.empty()) {
    if (!check.attributes().flag(Attr::kUseGlobalDeviceIds)) return all.count * all.devices_each;
    check.fail(Attr::kUseGlobalDeviceIds, Code::kReplicaGroups,
               "use_global_device_ids needs replica_groups");
  }
  require_partition(check, groups, all);
  for (const Ints& group : groups) {
    if (sizes == GroupSizes::kAny || group.size() == groups[0].size()) continue;
    check.fail(Attr::kReplicaGroups, Code::kReplicaGroups, "the groups of ", check.opcode(),
               " must be of one size, found ", groups[0].size(), " and ", group.size());
  }
  return std::ssize(groups[0]) * all.devices_each;
}

std::vector<Shape> arrays(Check& check) {
  std::vector<Shape> shapes{check.array(0)};
  for (int64_t i = 1; i < check.operand_count(); ++i) shapes.push_back(check.array(i));
  return shapes;
}

// Where nothing says how many devices there are, the first declared result does. Zero if it is
// no array with that dimension.
int64_t declared_size(const Shape& results, int64_t d) {
  const Shape& first = results.tuple_size() > 0 ? results.element(0) : results;
  return d < first.rank() ? first.dimension(d) : 0;
}

int64_t shard_count(int64_t whole, int64_t shard) {
  return shard == 0 ? 1 : std::max<int64_t>(whole / shard, 1);
}

void require_divisible(Check& check, int64_t i, int64_t d, int64_t devices) {
  if (check.operand(i).dimension(d) % devices == 0) return;
  check.fail(Operand{i}, Code::kOperandShape, "dimension ", d, " of ", check.operand(i),
             " cannot be split among ", devices, " devices");
}

// An operation in place moves several slices, and so may name a device once for each.
void expect_distinct_ends(Check& check, int64_t slices_read, int64_t slices_written) {
  constexpr Attr kKey = Attr::kSourceTargetPairs;
  const Participants all = participants_in(check);
  absl::flat_hash_map<int64_t, int64_t> seen[2];
  for (const Ints& pair : int_lists_of(check.attributes(), kKey)) {
    if (pair.size() != 2) check.fail(kKey, Code::kReplicaGroups, pair, " is no pair");
    for (int end : {0, 1}) {
      if (pair[end] < 0 || (all.count > 1 && pair[end] >= all.count)) {
        check.fail(kKey, Code::kReplicaGroups, "the module has no ", all.noun, " ", pair[end]);
      }
      if (++seen[end][pair[end]] <= (end == 0 ? slices_read : slices_written)) continue;
      check.fail(kKey, Code::kReplicaGroups, all.noun, " ", pair[end], " is the ",
                 end == 0 ? "source" : "target", " of too many pairs");
    }
  }
}

// A place in a buffer is a tuple of indices, and several are a tuple of those.
int64_t place_count(const Shape& places) {
  return places.tuple_size() > 0 && places.element(0).is_tuple() ? places.tuple_size() : 1;
}

// That operand `i` holds places in operand `buffer`. Returns how many each array has.
int64_t require_places(Check& check, int64_t buffer, int64_t i) {
  const auto fits = [](const Shape& array, const Shape& places) {
    const auto is_place = [&](const Shape& place) {
      return place.is_tuple() && place.tuple_size() == array.rank();
    };
    if (places.tuple_size() == 0 || !places.element(0).is_tuple()) return is_place(places);
    return std::ranges::all_of(places.elements(), is_place);
  };
  const Shape& arrays = check.operand(buffer);
  const Shape& places = check.operand(i);
  if (arrays.is_array() && fits(arrays, places)) return place_count(places);
  if (arrays.tuple_size() > 0 && std::ranges::equal(arrays.elements(), places.elements(), fits)) {
    return place_count(places.element(0));
  }
  check.fail(Operand{i}, Code::kOperandShape, Operand{i}, " must hold start indices into ", arrays,
             ", found ", places);
}

}  // namespace

void all_reduce_rule(Check& check) {
  if (check.opcode() == Opcode::kAllReduce) check.expect_at_least(Attr::kChannelId, 1);
  group_size(check, GroupSizes::kAny);
  check.result(one_or_tuple(arrays(check)));
}

void all_gather_rule(Check& check) {
  const bool is_start = check.opcode() == Opcode::kAllGatherStart;
  int64_t devices = group_size(check, GroupSizes::kEqual);
  std::vector<Shape> results = arrays(check);
  for (Shape& shape : results) {
    const int64_t d = check.dimension(Attr::kDimensions, shape.rank());
    if (devices == 1 && &shape == results.data()) {
      const Shape& declared = check.declared();
      const Shape& gathered =
          is_start && declared.tuple_size() == 2 ? declared.element(1) : declared;
      devices = shard_count(declared_size(gathered, d), shape.dimension(d));
    }
    Dimensions gathered(shape);
    gathered.set(d, check.product(shape.dimension(d), devices), shape.is_dynamic(d));
    shape = gathered.of(shape.type());
  }
  const Shape result = one_or_tuple(std::move(results));
  check.result(is_start ? Shape::tuple({one_or_tuple(check.operands()), result}) : result);
}

void reduce_scatter_rule(Check& check) {
  int64_t devices = group_size(check, GroupSizes::kEqual);
  std::vector<Shape> results = arrays(check);
  for (int64_t i = 0; i < std::ssize(results); ++i) {
    Shape& shape = results[i];
    const int64_t d = check.dimension(Attr::kDimensions, shape.rank());
    if (devices == 1 && i == 0) {
      devices = shard_count(shape.dimension(d), declared_size(check.declared(), d));
    }
    require_divisible(check, i, d, devices);
    Dimensions shard(shape);
    shard.set(d, shape.dimension(d) / devices, shape.is_dynamic(d));
    shape = shard.of(shape.type());
  }
  check.result(one_or_tuple(std::move(results)));
}

// Either one array is split along a dimension, or there is an operand for each device.
void all_to_all_rule(Check& check) {
  const int64_t devices = group_size(check, GroupSizes::kEqual);
  const Shape& first = check.array(0);
  if (!check.ints(Attr::kDimensions).empty()) {
    check.require_operands(1);
    require_divisible(check, 0, check.dimension(Attr::kDimensions, first.rank()), devices);
    return check.result(first);
  }
  check.require_operands(devices);
  for (int64_t i = 1; i < devices; ++i) {
    check.expect_operand(i, first, {.layouts = Match::kAllButMemorySpace});
  }
  check.result(Shape::tuple(check.operands()));
}

// The input, the output, and four arrays of offsets and sizes.
void ragged_all_to_all_rule(Check& check) {
  check.require_operands(6);
  group_size(check, GroupSizes::kAny);
  const Shape& offsets = check.array(2);
  if (offsets.rank() != 1 && offsets.rank() != 2) {
    check.fail(Operand{2}, Code::kOperandShape, "offsets must have rank 1 or 2, found ", offsets);
  }
  for (int64_t i = 3; i < 6; ++i) {
    check.expect_operand(i, offsets, {.layouts = Match::kAllButMemorySpace});
  }
  check.result(check.array(1));
}

// With `has_dynamic_root`, a last operand says for each of the others which device sends it.
void collective_broadcast_rule(Check& check) {
  std::vector<Shape> results = arrays(check);
  if (check.attributes().flag(Attr::kHasDynamicRoot)) {
    const int64_t count = std::max<int64_t>(check.operand_count() - 1, 1);
    check.expect_operand(count, Shape::array(ElementType::kS32, {count}));
    results.pop_back();
  }
  check.result(one_or_tuple(std::move(results)));
}

// With `slice_sizes` it works in place, on an input, an output, and places in each.
void collective_permute_rule(Check& check) {
  const bool is_in_place = check.attributes().has(Attr::kSliceSizes);
  if (is_in_place) {
    check.require_operands(4);
    if (check.operand(0).tuple_size() != check.operand(1).tuple_size()) {
      check.fail(Operand{1}, Code::kOperandShape, "the output must have as many arrays as ",
                 check.operand(0), ", found ", check.operand(1));
    }
    const int64_t slices_read = require_places(check, 0, 2);
    expect_distinct_ends(check, slices_read, require_places(check, 1, 3));
  } else {
    expect_distinct_ends(check, 1, 1);
  }
  // Only a start of several operands may move tuples.
  const bool takes_tuples =
      check.opcode() == Opcode::kCollectivePermuteStart && check.operand_count() > 1;
  const Shape input = is_in_place ? check.operand(0)
                                  : one_or_tuple(takes_tuples ? check.operands() : arrays(check));
  const Shape& output = is_in_place ? check.operand(1) : input;
  if (check.opcode() == Opcode::kCollectivePermute) return check.result(output);

  std::vector<Shape> state{input, output};
  for (int64_t i = 2; i < check.declared().tuple_size(); ++i) {
    state.push_back(check.declared().element(i));  // Context, which is the backend's.
  }
  check.result(Shape::tuple(std::move(state)));
}

}  // namespace hlod::verify
