// Shardings that name the axes of a mesh.
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "ir/syntax/attributes/sharding.h"
#include "ir/syntax/attributes/values.h"

namespace hlod {
namespace {

// Axes of size one may be left out.
bool covers_mesh(const Mesh& mesh, const std::vector<AxisRef>& refs) {
  return !refs.empty() && mesh.size_of(refs) == mesh.grid.count();
}

std::vector<AxisRef> read_axes_or_all(Cursor& cursor, const Mesh& mesh) {
  if (cursor.peek() == '{') return mesh.read_axes(cursor);
  std::vector<AxisRef> all;
  for (int64_t axis = 0; axis < std::ssize(mesh.axis_names); ++axis) all.push_back({axis});
  return all;
}

NamedSharding::Dimension read_sharded_dimension(Cursor& cursor, const Mesh& mesh) {
  NamedSharding::Dimension dimension;
  cursor.list('{', '}', [&] {
    if (dimension.is_open) cursor.fail("nothing may follow the '?' of a dimension");
    dimension.is_open = cursor.eat('?');
    if (!dimension.is_open) dimension.axes.push_back(mesh.read_axis(cursor));
  });
  return dimension;
}

void read_named_part(Cursor& cursor, ArraySharding& sharding, NamedSharding& named) {
  static constexpr auto kParts =
      std::to_array<std::string_view>({"replicated", "unreduced", "manual", "metadata"});
  const Mesh& mesh = named.mesh;
  if (cursor.peek() == '[') {
    return cursor.list('[', ']',
                       [&] { named.dimensions.push_back(read_sharded_dimension(cursor, mesh)); });
  }
  const std::string_view part = attribute_text::read_choice(cursor, kParts);
  const bool has_value = cursor.eat('=');
  if (part == "metadata") {
    sharding.metadata = attribute_text::read_metadata_list(cursor);
  } else if (part == "manual") {
    named.manual = read_axes_or_all(cursor, mesh);
  } else if (part == "unreduced") {
    if (has_value && cursor.peek() != '{') {
      sharding.reduction = attribute_text::read_reduction(cursor);
    }
    named.unreduced = read_axes_or_all(cursor, mesh);
  } else if (has_value) {
    named.replicated = mesh.read_axes(cursor);
  }
}

}  // namespace

bool NamedSharding::is_untiled() const {
  const auto is_whole = [&](const Dimension& each) { return mesh.size_of(each.axes) == 1; };
  if (mesh.only_device || !std::ranges::all_of(dimensions, is_whole)) return false;
  return (unreduced.empty() && manual.empty()) || covers_mesh(mesh, unreduced) ||
         covers_mesh(mesh, manual);
}

void read_named_sharding(Cursor& cursor, ArraySharding& sharding) {
  const size_t begin = cursor.token_start();
  NamedSharding& named = sharding.named.emplace(NamedSharding{Mesh::read(cursor)});
  while (cursor.peek() != '}') {
    cursor.eat(',');
    read_named_part(cursor, sharding, named);
  }
  std::vector<AxisRef> used;
  const auto use = [&](const std::vector<AxisRef>& refs) {
    used.insert(used.end(), refs.begin(), refs.end());
  };
  for (const NamedSharding::Dimension& dimension : named.dimensions) use(dimension.axes);
  for (const auto* refs : {&named.replicated, &named.unreduced, &named.manual}) use(*refs);
  named.mesh.require_disjoint(std::move(used), cursor, begin);
}

std::string named_sharding_text(const NamedSharding& named, const std::string& reduction) {
  const Mesh& mesh = named.mesh;
  std::string text = mesh.text();
  if (mesh.only_device) return text;
  if (named.dimensions.empty() && named.replicated.empty() && named.is_untiled()) {
    if (covers_mesh(mesh, named.manual)) return text + ", manual";
    if (named.unreduced.empty()) return text + ", replicated";
    return absl::StrCat(text, ", unreduced", reduction.empty() ? "" : "=", reduction);
  }
  const auto append_dimension = [&](std::string* out, const NamedSharding::Dimension& each) {
    const char* opening = each.axes.empty() ? "?" : ", ?";
    absl::StrAppend(out, "{", mesh.axes_text(each.axes, ", "), each.is_open ? opening : "", "}");
  };
  absl::StrAppend(&text, ", [", absl::StrJoin(named.dimensions, ", ", append_dimension), "]");
  const auto append_axes = [&](const std::string& label, const std::vector<AxisRef>& refs) {
    if (!refs.empty()) absl::StrAppend(&text, ", ", label, "{", mesh.axes_text(refs, ", "), "}");
  };
  append_axes("replicated=", named.replicated);
  append_axes("unreduced=" + reduction, named.unreduced);
  append_axes("manual=", named.manual);
  return text;
}

}  // namespace hlod
