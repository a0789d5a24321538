// Shardings, and the domains that lie between them.
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "ir/syntax/attributes/device_grid.h"
#include "ir/syntax/attributes/values.h"
#include "ir/syntax/list_separator.h"

namespace hlod::attribute_text {
namespace {

constexpr auto kUntiledKinds =
    std::to_array<std::string_view>({"maximal", "manual", "unreduced", "replicated", "unknown"});
// What a trailing dimension of the grid may stand for, in the order in which they print.
constexpr auto kSubgroupKinds = std::span(kUntiledKinds).first<4>();

// Of one array.
struct Sharding {
  std::string_view kind;  // Empty if it is tiled.
  std::optional<int64_t> device;
  std::optional<DeviceGrid> grid;
  std::vector<std::string_view> subgroups;
  std::string shard_group, metadata;  // As they print.
};

// `{op_name="a"}`, or `{{op_name="a"}, {op_name="b"}}`.
std::string read_metadata_list(Cursor& cursor) {
  Cursor ahead = cursor;
  if (!ahead.eat('{') || !ahead.eat('{')) return read_metadata(cursor).text;
  std::vector<std::string> list;
  cursor.list('{', '}', [&] { list.push_back(read_metadata(cursor).text); });
  return list.size() == 1 ? list[0] : "{" + absl::StrJoin(list, ", ") + "}";
}

void read_part(Cursor& cursor, Sharding& sharding) {
  const size_t begin = cursor.token_start();
  const std::string_view word = cursor.expect_word("a part of a sharding, or '}'");
  if (std::ranges::count(kUntiledKinds, word) != 0) {
    sharding.kind = word;
  } else if (word == "last_tile_dim_replicate") {
    sharding.subgroups.emplace_back("replicated");
  } else if (word == "shard_as" || word == "shard_like") {
    sharding.shard_group = absl::StrFormat(" %s %d", word, cursor.integer());
  } else if (word == "device" && cursor.eat('=')) {
    sharding.device = cursor.integer();
  } else if (word == "devices" && cursor.eat('=')) {
    sharding.grid = DeviceGrid::read(cursor);
  } else if (word == "last_tile_dims" && cursor.eat('=')) {
    cursor.list('{', '}',
                [&] { sharding.subgroups.push_back(read_choice(cursor, kSubgroupKinds)); });
  } else if (word == "metadata" && cursor.eat('=')) {
    sharding.metadata = " metadata=" + read_metadata_list(cursor);
  } else {
    cursor.fail(begin, absl::StrFormat("'%s' is not a part of a sharding", word));
  }
}

// What is wrong with it, or nothing.
std::string fault_of(const Sharding& sharding) {
  if (sharding.kind == "maximal") {
    return sharding.device && !sharding.grid ? "" : "a maximal sharding needs one 'device='";
  }
  if (!sharding.kind.empty()) {
    if (!sharding.device && !sharding.grid) return "";
    return absl::StrFormat("a sharding that is %s takes no devices", sharding.kind);
  }
  if (!sharding.grid) return "a sharding needs 'devices=', or a kind such as 'replicated'";
  if (sharding.grid->listed.size() == 1) return "a sharding on one device is written 'maximal'";
  if (sharding.subgroups.size() <= sharding.grid->dimensions.size()) return "";
  return absl::StrFormat("this sharding names %d last tile dimensions, but its devices have %d",
                         sharding.subgroups.size(), sharding.grid->dimensions.size());
}

// Leaves at most one trailing dimension of each kind, in order, and none of size one.
bool merge_subgroups(Sharding& sharding) {
  DeviceGrid& grid = *sharding.grid;
  const auto data_rank = std::ssize(grid.dimensions) - std::ssize(sharding.subgroups);
  Ints merged(grid.dimensions.begin(), grid.dimensions.begin() + data_rank);
  Ints permutation(data_rank);
  std::iota(permutation.begin(), permutation.end(), 0);
  std::vector<std::string_view> kinds;
  for (const std::string_view kind : kSubgroupKinds) {
    int64_t size = 1;
    for (int64_t d = data_rank; d < std::ssize(grid.dimensions); ++d) {
      if (sharding.subgroups[d - data_rank] != kind) continue;
      permutation.push_back(d);
      size *= grid.dimensions[d];
    }
    if (size == 1) continue;
    merged.push_back(size);
    kinds.push_back(kind);
  }
  if (!grid.transpose(permutation)) return false;
  grid.dimensions = std::move(merged);
  sharding.subgroups = std::move(kinds);
  return true;
}

// Says "replicated", say, where nothing is tiled and all subgroups are of that kind.
bool simplify_to_kind(Sharding& sharding) {
  const std::vector<std::string_view>& kinds = sharding.subgroups;
  const Ints& dimensions = sharding.grid->dimensions;
  if (kinds.empty() || kinds[0] == "maximal") return false;
  if (std::ranges::count(kinds, kinds[0]) != std::ssize(kinds)) return false;
  const auto is_one = [](int64_t size) { return size == 1; };
  if (!std::all_of(dimensions.begin(), dimensions.end() - std::ssize(kinds), is_one)) return false;
  sharding.kind = kinds[0];
  return true;
}

void normalize(Sharding& sharding) {
  if (!sharding.kind.empty() || sharding.subgroups.empty() || simplify_to_kind(sharding)) return;
  if (!merge_subgroups(sharding)) return;
  if (sharding.grid->dimensions.empty()) sharding.kind = "replicated";
  if (sharding.subgroups.empty() || simplify_to_kind(sharding)) return;
  if (sharding.subgroups.back() == "replicated") sharding.grid->sort_along_last_dimension();
}

std::string placement_text(const Sharding& sharding) {
  if (sharding.kind == "maximal") return absl::StrCat("maximal device=", *sharding.device);
  if (!sharding.kind.empty()) return std::string(sharding.kind);
  std::string devices = "devices=" + sharding.grid->text();
  const std::vector<std::string> kinds(sharding.subgroups.begin(), sharding.subgroups.end());
  if (kinds.empty()) return devices;
  if (kinds.size() == 1 && kinds[0] == "replicated") return devices + " last_tile_dim_replicate";
  return devices + " last_tile_dims={" + absl::StrJoin(kinds, ", ") + "}";
}

std::string read_array_sharding(Cursor& cursor, bool with_metadata) {
  const size_t begin = cursor.token_start();
  Sharding sharding;
  cursor.expect('{');
  while (!cursor.eat('}')) read_part(cursor, sharding);
  if (const std::string fault = fault_of(sharding); !fault.empty()) cursor.fail(begin, fault);
  normalize(sharding);
  return absl::StrCat("{", placement_text(sharding), sharding.shard_group,
                      with_metadata ? sharding.metadata : "", "}");
}

// A tuple's is a flat list, with one sharding for each array.
std::string read_any_sharding(Cursor& cursor, bool with_metadata) {
  Cursor ahead = cursor;
  ahead.expect('{');
  if (ahead.peek() != '{' && ahead.peek() != '}') return read_array_sharding(cursor, with_metadata);
  std::string text = "{";
  size_t count = 0;
  cursor.list('{', '}', [&] {
    append_list_separator(text, count++);
    text += read_array_sharding(cursor, with_metadata);
  });
  return text + "}";
}

}  // namespace

Value read_sharding(Cursor& cursor) { return {read_any_sharding(cursor, true)}; }

// `{kind="sharding", entry={...}, exit={...}}`
Value read_domain(Cursor& cursor) {
  static constexpr auto kFields = std::to_array<std::string_view>({"kind", "entry", "exit"});
  const size_t begin = cursor.token_start();
  std::string kind, entry, exit;
  cursor.expect('{');
  while (!cursor.eat('}')) {
    const std::string_view field = read_choice(cursor, kFields);
    cursor.expect('=');
    if (field == "kind") {
      kind = read_string(cursor).text;
    } else {
      (field == "entry" ? entry : exit) = read_any_sharding(cursor, false);
    }
    cursor.eat(',');
  }
  if (kind != "\"sharding\"" || entry.empty() || exit.empty()) {
    cursor.fail(begin, "a domain needs kind=\"sharding\", an entry and an exit");
  }
  return {absl::StrCat("{kind=", kind, ", entry=", entry, ", exit=", exit, "}")};
}

}  // namespace hlod::attribute_text
