// Tiled shardings, tuples of shardings, and the domains that lie between them.
#include "ir/syntax/attributes/sharding.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "ir/syntax/attributes/values.h"
#include "ir/syntax/list_separator.h"

namespace hlod {
namespace {

using namespace attribute_text;

constexpr auto kUntiledKinds =
    std::to_array<std::string_view>({"maximal", "manual", "unreduced", "replicated", "unknown"});
// What a trailing dimension of the grid may stand for, in the order in which they print.
constexpr auto kSubgroupKinds = std::span(kUntiledKinds).first<4>();

void read_part(Cursor& cursor, ArraySharding& sharding) {
  const size_t begin = cursor.token_start();
  const std::string_view word = cursor.expect_word("a part of a sharding, or '}'");
  if (std::ranges::count(kUntiledKinds, word) != 0) {
    sharding.kind = word;
    if (word == "unreduced" && cursor.eat('=')) sharding.reduction = read_reduction(cursor);
  } else if (word == "last_tile_dim_replicate") {
    sharding.subgroups.emplace_back("replicated");
  } else if (word == "shard_as" || word == "shard_like") {
    sharding.shard_group = absl::StrFormat("%s %d", word, cursor.integer());
  } else if (word == "device") {
    cursor.expect('=');
    sharding.device = cursor.integer();
  } else if (word == "devices") {
    cursor.expect('=');
    sharding.grid = DeviceGrid::read(cursor);
  } else if (word == "last_tile_dims") {
    cursor.expect('=');
    cursor.list('{', '}',
                [&] { sharding.subgroups.emplace_back(read_choice(cursor, kSubgroupKinds)); });
  } else if (word == "metadata") {
    cursor.expect('=');
    sharding.metadata = read_metadata_list(cursor);
  } else {
    fail_unknown_word(cursor, begin, "part of a sharding", kUntiledKinds);
  }
}

// What is wrong with it, or nothing.
std::string fault_of(const ArraySharding& sharding) {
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
bool merge_subgroups(ArraySharding& sharding) {
  DeviceGrid& grid = *sharding.grid;
  const auto data_rank = std::ssize(grid.dimensions) - std::ssize(sharding.subgroups);
  Ints merged(grid.dimensions.begin(), grid.dimensions.begin() + data_rank);
  Ints permutation(data_rank);
  std::iota(permutation.begin(), permutation.end(), 0);
  std::vector<std::string> kinds;
  for (const std::string_view kind : kSubgroupKinds) {
    int64_t size = 1;
    for (int64_t d = data_rank; d < std::ssize(grid.dimensions); ++d) {
      if (sharding.subgroups[d - data_rank] != kind) continue;
      permutation.push_back(d);
      size *= grid.dimensions[d];
    }
    if (size == 1) continue;
    merged.push_back(size);
    kinds.emplace_back(kind);
  }
  if (!grid.transpose(permutation)) return false;
  grid.dimensions = std::move(merged);
  sharding.subgroups = std::move(kinds);
  return true;
}

// Says "replicated", say, where nothing is tiled and all subgroups are of that kind.
bool simplify_to_kind(ArraySharding& sharding) {
  const std::vector<std::string>& kinds = sharding.subgroups;
  const Ints& dimensions = sharding.grid->dimensions;
  if (kinds.empty() || kinds[0] == "maximal") return false;
  if (std::ranges::count(kinds, kinds[0]) != std::ssize(kinds)) return false;
  const auto is_one = [](int64_t size) { return size == 1; };
  if (!std::all_of(dimensions.begin(), dimensions.end() - std::ssize(kinds), is_one)) return false;
  sharding.kind = kinds[0];
  return true;
}

void normalize(ArraySharding& sharding) {
  if (!sharding.kind.empty() || sharding.subgroups.empty() || simplify_to_kind(sharding)) return;
  if (!merge_subgroups(sharding)) return;
  if (sharding.grid->dimensions.empty()) sharding.kind = "replicated";
  if (sharding.subgroups.empty() || simplify_to_kind(sharding)) return;
  if (sharding.subgroups.back() == "replicated") sharding.grid->sort_along_last_dimension();
}

std::string placement_text(const ArraySharding& sharding) {
  if (sharding.named) return named_sharding_text(*sharding.named, sharding.reduction);
  if (sharding.device) return absl::StrCat("maximal device=", *sharding.device);
  if (!sharding.kind.empty() || !sharding.grid) {
    return absl::StrCat(sharding.kind, sharding.reduction.empty() ? "" : "=", sharding.reduction);
  }
  std::string devices = "devices=" + sharding.grid->text();
  const std::vector<std::string>& kinds = sharding.subgroups;
  if (kinds.empty()) return devices;
  if (kinds.size() == 1 && kinds[0] == "replicated") return devices + " last_tile_dim_replicate";
  return devices + " last_tile_dims={" + absl::StrJoin(kinds, ", ") + "}";
}

ArraySharding read_array_sharding(Cursor& cursor) {
  const size_t begin = cursor.token_start();
  ArraySharding sharding;
  cursor.expect('{');
  if (Mesh::is_next(cursor)) {
    read_named_sharding(cursor, sharding);
    cursor.expect('}');
    return sharding;
  }
  while (!cursor.eat('}')) {
    read_part(cursor, sharding);
    cursor.eat(',');  // Ahead of `metadata`, where XLA has left out a mesh.
  }
  if (const std::string fault = fault_of(sharding); !fault.empty()) cursor.fail(begin, fault);
  if (sharding.kind.empty()) sharding.device.reset();
  return sharding;
}

Sharding read_as_written(Cursor& cursor) {
  Cursor ahead = cursor;
  ahead.expect('{');
  Sharding sharding{.is_tuple = ahead.peek() == '{' || ahead.peek() == '}'};
  const auto read_one = [&] { sharding.arrays.push_back(read_array_sharding(cursor)); };
  sharding.is_tuple ? cursor.list('{', '}', read_one) : read_one();
  return sharding;
}

Sharding read_normalized(Cursor& cursor) {
  Sharding sharding = read_as_written(cursor);
  for (ArraySharding& array : sharding.arrays) normalize(array);
  return sharding;
}

}  // namespace

std::string ArraySharding::text(bool with_metadata) const {
  std::string text =
      absl::StrCat("{", placement_text(*this), shard_group.empty() ? "" : " ", shard_group);
  if (with_metadata && !metadata.empty()) {
    const std::string list = absl::StrJoin(metadata, ", ");
    absl::StrAppend(&text, named ? "," : "",
                    " metadata=", named || metadata.size() > 1 ? "{" + list + "}" : list);
  }
  return text + "}";
}

std::string Sharding::text(bool with_metadata) const {
  if (!is_tuple) return arrays[0].text(with_metadata);
  std::string text = "{";
  for (size_t i = 0; i < arrays.size(); ++i) {
    append_list_separator(text, i);
    text += arrays[i].text(with_metadata);
  }
  return text + "}";
}

Sharding parse_sharding(std::string_view text) {
  Cursor cursor(text);
  return read_as_written(cursor);
}

namespace attribute_text {

// `{op_name="a"}`, or `{{op_name="a"}, {op_name="b"}}`.
std::vector<std::string> read_metadata_list(Cursor& cursor) {
  Cursor ahead = cursor;
  if (!ahead.eat('{') || !ahead.eat('{')) return {read_metadata(cursor).text};
  std::vector<std::string> list;
  cursor.list('{', '}', [&] { list.push_back(read_metadata(cursor).text); });
  return list;
}

std::string read_reduction(Cursor& cursor) {
  static constexpr auto kReductions = std::to_array<std::string_view>({"sum", "max", "min"});
  const std::string_view reduction = read_choice(cursor, kReductions);
  return std::string(reduction == "sum" ? "" : reduction);
}

Value read_sharding(Cursor& cursor) { return {read_normalized(cursor).text()}; }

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
      (field == "entry" ? entry : exit) = read_normalized(cursor).text(/*with_metadata=*/false);
    }
    cursor.eat(',');
  }
  if (kind != "\"sharding\"" || entry.empty() || exit.empty()) {
    cursor.fail(begin, "a domain needs kind=\"sharding\", an entry and an exit");
  }
  return {absl::StrCat("{kind=", kind, ", entry=", entry, ", exit=", exit, "}")};
}

}  // namespace attribute_text
}  // namespace hlod
