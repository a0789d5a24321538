// Shardings against shapes and devices. Whether one makes sense by itself is the parser's matter.
#include <algorithm>
#include <optional>
#include <string>

#include "ir/syntax/attributes/sharding.h"
#include "ir/verify/structure.h"

namespace hlod::verify {
namespace {

// The devices that it lists. An iota lists none.
Ints named_devices(const ArraySharding& sharding) {
  if (sharding.device) return {*sharding.device};
  if (sharding.named && sharding.named->mesh.only_device)
    return {*sharding.named->mesh.only_device};
  return sharding.grid ? sharding.grid->listed : Ints();
}

struct Tiling {
  int64_t rank, device_count;
};

std::optional<Tiling> tiling_of(const ArraySharding& sharding) {
  if (const std::optional<DeviceGrid>& grid = sharding.grid) {
    return Tiling{std::ssize(grid->dimensions) - std::ssize(sharding.subgroups), grid->count()};
  }
  const std::optional<NamedSharding>& named = sharding.named;
  if (!named || named->mesh.only_device || named->is_untiled()) return std::nullopt;
  return Tiling{std::ssize(named->dimensions), named->mesh.grid.count()};
}

bool is_left_by_partitioner(const Check& check) {
  const Module& module = check.module();
  return check.id() && check.opcode() != Opcode::kParameter &&
         is_partitioned(module[module.parent(check.id())]);
}

// What is wrong, or nothing. `device_count` is one if the header does not say.
std::string fault_of(const ArraySharding& sharding, const Shape& shape, int64_t device_count,
                     bool may_be_over_group) {
  Ints devices = named_devices(sharding);
  std::ranges::sort(devices);
  if (const auto twice = std::ranges::adjacent_find(devices); twice != devices.end()) {
    return phrase("names device ", *twice, " twice");
  }
  for (int64_t device : devices) {
    if (device >= 0 && (device_count == 1 || device < device_count)) continue;
    return phrase("names device ", device, ", which the module does not have");
  }
  const std::optional<Tiling> tiling = tiling_of(sharding);
  if (!tiling) return {};
  if (shape.is_array() && tiling->rank != shape.rank()) {
    return phrase("tiles ", Count{tiling->rank, "dimension"}, ", but ", shape, " has ",
                  shape.rank());
  }
  if (device_count == 1 || tiling->device_count == device_count) return {};
  if (may_be_over_group && tiling->device_count < device_count) return {};
  return phrase("is over ", tiling->device_count, " devices, but num_partitions is ", device_count);
}

// One placement has several spellings in named axes, so only tiled shardings are known to differ.
bool same_placement(std::string_view a_text, std::string_view b_text) {
  if (a_text == b_text) return true;
  const Sharding a = parse_sharding(a_text), b = parse_sharding(b_text);
  if (a.is_tuple && b.is_tuple && a.arrays.size() != b.arrays.size()) return false;
  for (size_t leaf = 0; leaf < (a.is_tuple ? a : b).arrays.size(); ++leaf) {
    if (a[leaf].named || b[leaf].named) continue;
    if (a[leaf].text(/*with_metadata=*/false) != b[leaf].text(/*with_metadata=*/false))
      return false;
  }
  return true;
}

// The shardings that are given for one value.
class ShardingAgreement {
 public:
  explicit ShardingAgreement(Check& check)
      : check_(check), first_(check.attributes().text(Attr::kSharding)) {}

  void add(ComputationId callee, InstructionId id, std::string_view what) {
    if (!id) return;
    const std::string_view sharding = check_.module()[id].attributes.text(Attr::kSharding);
    if (first_.empty()) first_ = sharding;
    if (sharding.empty() || same_placement(first_, sharding)) return;
    check_
        .report(Attr::kSharding, Code::kSharding, "the shardings given for the result of this ",
                check_.opcode(), " disagree")
        .note(anchor_at(callee), phrase("this computation's ", what, " has another"));
  }

 private:
  Check& check_;
  std::string_view first_;
};

}  // namespace

void check_sharding(Check& check) {
  const Shape& shape = check.declared();
  if (shape.is_token()) return;
  const Sharding sharding = parse_sharding(check.attributes().text(Attr::kSharding));
  if (sharding.is_tuple) {
    const int64_t expected = shape.leaf_count();
    const int64_t found = std::ssize(sharding.arrays);
    if (!shape.is_tuple() || (found != expected && !(expected == 0 && found == 1))) {
      check.report(Attr::kSharding, Code::kSharding, "a list of ", Count{found, "sharding"},
                   " does not fit ", shape);
      return;
    }
  }
  const int64_t device_count = check.device_counts().partitions;
  size_t leaf = 0;
  bool is_reported = false;
  for_each_leaf(shape, [&](const ShapeIndex& index, const Shape& array) {
    if (is_reported) return;
    const std::string fault =
        fault_of(sharding[leaf++], array, device_count, is_left_by_partitioner(check));
    if (fault.empty()) return;
    is_reported = true;
    check.report(Attr::kSharding, Code::kSharding, "the sharding ",
                 index.empty() ? "" : phrase("of element ", index, " "), fault);
  });
}

void check_sharding_agreement(Check& check) {
  const Module& module = check.module();
  const auto& callees = check.instruction().callees;
  ShardingAgreement agreement(check);
  if (check.opcode() == Opcode::kConditional) {
    for (ComputationId branch : callees) agreement.add(branch, module[branch].root, "root");
  } else if (check.opcode() == Opcode::kWhile && !callees.empty()) {
    for (ComputationId callee : callees) {
      agreement.add(callee, module.parameter(callee, 0), "parameter");
    }
    agreement.add(callees[0], module[callees[0]].root, "root");
  }
}

}  // namespace hlod::verify
