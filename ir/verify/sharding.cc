// Shardings against shapes and devices. Whether one makes sense by itself is the parser's matter.
#include <algorithm>

#include "ir/syntax/cursor.h"
#include "ir/verify/structure.h"

namespace hlod::verify {
namespace {

// What matters here of one array's sharding.
struct ArraySharding {
  std::string_view placement;        // Its text without the metadata.
  std::optional<int64_t> tile_rank;  // Without the dimensions that stand for subgroups.
  int64_t device_count = 0;          // Of a tiled one.
  Ints named_devices;                // None if they are given as an iota.
};

void read_grid(Cursor& cursor, ArraySharding& sharding) {
  sharding.tile_rank = 0;
  sharding.device_count = 1;
  cursor.list('[', ']', [&] {
    sharding.device_count *= cursor.integer();
    ++*sharding.tile_rank;
  });
  if (cursor.eat("<=")) {
    cursor.bracketed();
    if (cursor.eat('T')) cursor.bracketed();
    return;
  }
  do {
    sharding.named_devices.push_back(cursor.integer());
  } while (cursor.eat(','));
}

ArraySharding read_array_sharding(Cursor& cursor) {
  ArraySharding sharding;
  cursor.expect('{');
  const size_t begin = cursor.offset();
  while (!cursor.eat('}')) {
    const std::string_view word = cursor.expect_word("a part of a sharding");
    cursor.eat('=');
    if (word == "metadata") {
      cursor.bracketed();
      continue;
    }
    if (word == "devices") read_grid(cursor, sharding);
    if (word == "device") sharding.named_devices = {cursor.integer()};
    if (word == "shard_as" || word == "shard_like") cursor.integer();
    if (word == "last_tile_dim_replicate") sharding.tile_rank = sharding.tile_rank.value_or(0) - 1;
    if (word == "last_tile_dims") {
      const int64_t subgroups = std::ranges::count(cursor.bracketed(), ',') + 1;
      sharding.tile_rank = sharding.tile_rank.value_or(0) - subgroups;
    }
    sharding.placement = cursor.since(begin);
  }
  return sharding;
}

// One for each array of a tuple, or one for all of them.
struct Sharding {
  explicit Sharding(std::string_view text) : is_list(text.starts_with("{{") || text == "{}") {
    Cursor cursor(text);
    const auto read = [&] { arrays.push_back(read_array_sharding(cursor)); };
    is_list ? cursor.list('{', '}', read) : read();
  }
  const ArraySharding& operator[](size_t leaf) const { return arrays[is_list ? leaf : 0]; }

  bool is_list;
  absl::InlinedVector<ArraySharding, 1> arrays;
};

// What is wrong, or nothing. `device_count` is one if the header does not say.
std::string fault_of(const ArraySharding& sharding, const Shape& shape, int64_t device_count) {
  Ints devices = sharding.named_devices;
  std::ranges::sort(devices);
  if (const auto twice = std::ranges::adjacent_find(devices); twice != devices.end()) {
    return phrase("names device ", *twice, " twice");
  }
  for (int64_t device : devices) {
    if (device >= 0 && (device_count == 1 || device < device_count)) continue;
    return phrase("names device ", device, ", which the module does not have");
  }
  if (!sharding.tile_rank) return {};
  if (shape.is_array() && *sharding.tile_rank != shape.rank()) {
    return phrase("tiles ", Count{*sharding.tile_rank, "dimension"}, ", but ", shape, " has ",
                  shape.rank());
  }
  if (device_count == 1 || sharding.device_count == device_count) return {};
  return phrase("is over ", sharding.device_count, " devices, but num_partitions is ",
                device_count);
}

bool place_alike(std::string_view a_text, std::string_view b_text) {
  if (a_text == b_text) return true;
  const Sharding a(a_text), b(b_text);
  if (a.is_list && b.is_list && a.arrays.size() != b.arrays.size()) return false;
  for (size_t leaf = 0; leaf < (a.is_list ? a : b).arrays.size(); ++leaf) {
    if (a[leaf].placement != b[leaf].placement) return false;
  }
  return true;
}

// The shardings that are given for one value.
class Agreement {
 public:
  explicit Agreement(Check& check)
      : check_(check), first_(check.attributes().text(Attr::kSharding)) {}

  void add(ComputationId callee, InstructionId id, std::string_view what) {
    if (!id) return;
    const std::string_view sharding = check_.module()[id].attributes.text(Attr::kSharding);
    if (first_.empty()) first_ = sharding;
    if (sharding.empty() || place_alike(first_, sharding)) return;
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
  const Sharding sharding(check.attributes().text(Attr::kSharding));
  if (sharding.is_list) {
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
    const std::string fault = fault_of(sharding[leaf++], array, device_count);
    if (fault.empty()) return;
    is_reported = true;
    check.report(Attr::kSharding, Code::kSharding, "the sharding ",
                 index.empty() ? "" : phrase("of element ", index, " "), fault);
  });
}

void check_sharding_agreement(Check& check) {
  const Module& module = check.module();
  const auto& callees = check.instruction().callees;
  Agreement agreement(check);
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
