#include "ir/syntax/attributes/replica_groups.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <utility>

#include "ir/core/attribute_views.h"
#include "ir/syntax/attributes/values.h"

namespace hlod {
namespace {

ReplicaGroups read_short_groups(Cursor& cursor) {
  constexpr const char* kForms =
      "replica groups as {{0,1},{2,3}}, as [groups,size]<=[devices] or as mesh[axes] {axes}";
  const size_t begin = cursor.token_start();
  ReplicaGroups groups;
  if (Mesh::is_next(cursor)) {
    const Mesh& mesh = groups.mesh.emplace(Mesh::read(cursor));
    groups.axes = mesh.read_axes(cursor);
    mesh.require_disjoint(groups.axes, cursor, begin);
  } else if (cursor.peek() == '[') {
    const DeviceGrid& grid = groups.iota.emplace(DeviceGrid::read(cursor));
    if (grid.dimensions.size() != 2 || !grid.order) {
      cursor.fail(begin, absl::StrCat("expected ", kForms));
    }
  } else {
    if (cursor.word().empty()) cursor.fail_expected(kForms);
    attribute_text::fail_unknown_word(cursor, begin, "form of replica groups", {});
  }
  return groups;
}

// A group starts at each place where all of `axes` are zero. The last of them varies fastest.
std::vector<Ints> groups_along(const Mesh& mesh, const std::vector<AxisRef>& axes) {
  if (mesh.only_device) return {{*mesh.only_device}};
  const Ints& sizes = mesh.grid.dimensions;
  Ints offsets = {0};
  for (const AxisRef ref : axes) {
    int64_t step = sizes[ref.axis] / ref.pre_size / mesh.size_of(ref);
    for (size_t later = ref.axis + 1; later < sizes.size(); ++later) step *= sizes[later];
    for (const int64_t offset : std::exchange(offsets, {})) {
      for (int64_t i = 0; i < mesh.size_of(ref); ++i) offsets.push_back(offset + i * step);
    }
  }
  const Ints devices = mesh.grid.devices();
  std::vector<bool> is_taken(devices.size());
  std::vector<Ints> groups;
  for (size_t start = 0; start < devices.size(); ++start) {
    if (is_taken[start]) continue;
    Ints& group = groups.emplace_back();
    for (const int64_t offset : offsets) {
      is_taken[start + offset] = true;
      group.push_back(devices[start + offset]);
    }
  }
  return groups;
}

}  // namespace

int64_t ReplicaGroups::count() const {
  if (mesh) return mesh->grid.count() / size();
  return iota ? iota->dimensions[0] : std::ssize(listed);
}

int64_t ReplicaGroups::size() const {
  if (mesh) return mesh->size_of(axes);
  if (iota) return iota->dimensions[1];
  return listed.empty() ? 0 : std::ssize(listed[0]);
}

std::vector<Ints> ReplicaGroups::expand() const {
  if (mesh) return groups_along(*mesh, axes);
  if (!iota) return listed;
  const Ints devices = iota->devices();
  std::vector<Ints> groups;
  for (auto group = devices.begin(); group != devices.end(); group += size()) {
    groups.emplace_back(group, group + size());
  }
  return groups;
}

std::string ReplicaGroups::text() const {
  if (mesh) return absl::StrCat(mesh->text(), " {", mesh->axes_text(axes, ","), "}");
  if (iota) return iota->text();
  const auto append_group = [](std::string* out, const Ints& group) { *out += index_text(group); };
  return absl::StrCat("{", absl::StrJoin(listed, ",", append_group), "}");
}

ReplicaGroups replica_groups_of(const Attributes& attributes) {
  Cursor cursor(attributes.text(Attr::kReplicaGroups));
  if (!cursor.at_end() && cursor.peek() != '{') return read_short_groups(cursor);
  return {.listed = int_lists_of(attributes, Attr::kReplicaGroups)};
}

namespace attribute_text {

Value read_replica_groups(Cursor& cursor) {
  if (cursor.peek() == '{') return read_integer_lists(cursor);
  const ReplicaGroups groups = read_short_groups(cursor);
  Value value{groups.text()};
  if (!groups.iota || !groups.iota->order) return value;
  const DeviceOrder& order = *groups.iota->order;
  for (const Ints& part : {groups.iota->dimensions, order.sizes(), order.permutation()}) {
    value.ints.insert(value.ints.end(), part.begin(), part.end());
  }
  return value;
}

}  // namespace attribute_text
}  // namespace hlod
