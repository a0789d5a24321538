#include "ir/syntax/attributes/mesh.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <utility>

#include "ir/core/limits.h"

namespace hlod {
namespace {

// `, device_ids=([2,2]T(1,0))` or `, device_ids=(0,2,1,3)`, if that comes next.
void read_device_ids(Cursor& cursor, DeviceGrid& grid) {
  Cursor ahead = cursor;
  if (!ahead.eat(',') || !ahead.eat_word("device_ids")) {
    grid.order = DeviceOrder(Ints{grid.count()}, Ints{0});
    return;
  }
  cursor = ahead;
  cursor.expect('=');
  const size_t begin = cursor.token_start();
  cursor.expect('(');
  grid.read_devices(cursor, begin, /*is_iota=*/cursor.peek() == '[');
  cursor.expect(')');
  Ints sorted = grid.listed;
  std::ranges::sort(sorted);
  for (int64_t i = 0; i < std::ssize(sorted); ++i) {
    if (sorted[i] == i) continue;
    cursor.fail(begin, absl::StrCat("a mesh must hold each of 0 to ", sorted.size() - 1, " once"));
  }
}

}  // namespace

bool Mesh::is_next(Cursor cursor) {
  return cursor.eat_word("mesh") || cursor.eat_word("maximal_mesh");
}

Mesh Mesh::read(Cursor& cursor) {
  Mesh mesh;
  if (cursor.eat_word("maximal_mesh")) {
    cursor.expect('[');
    cursor.expect("device_id");
    cursor.expect('=');
    mesh.only_device = cursor.integer();
    cursor.expect(']');
    return mesh;
  }
  cursor.expect("mesh");
  cursor.list('[', ']', [&] {
    const size_t begin = cursor.token_start();
    std::string name = cursor.string_value();
    if (std::ranges::count(mesh.axis_names, name) != 0) {
      cursor.fail(begin, "the mesh already has an axis '" + name + "'");
    }
    cursor.expect('=');
    const int64_t size = cursor.integer();
    if (size < 1) cursor.fail(begin, "an axis needs a size of 1 or more");
    if (size > limits::kDevices / mesh.grid.count() || mesh.axis_names.size() == limits::kRank) {
      cursor.fail(begin, absl::StrCat("more than ", limits::kDevices, " devices or ", limits::kRank,
                                      " axes"));
    }
    mesh.axis_names.push_back(std::move(name));
    mesh.grid.dimensions.push_back(size);
  });
  read_device_ids(cursor, mesh.grid);
  return mesh;
}

std::string Mesh::text() const {
  if (only_device) return absl::StrCat("maximal_mesh[device_id=", *only_device, "]");
  std::string text = "mesh[";
  for (size_t i = 0; i < axis_names.size(); ++i) {
    absl::StrAppend(&text, i == 0 ? "'" : ",'", axis_names[i], "'=", grid.dimensions[i]);
  }
  text += ']';
  if (grid.order ? grid.order->sizes().size() == 1 : grid.listed.empty()) return text;
  return absl::StrCat(text, ", device_ids=(",
                      grid.order ? grid.order->text() : absl::StrJoin(grid.listed, ","), ")");
}

int64_t Mesh::size_of(std::span<const AxisRef> refs) const {
  int64_t size = 1;
  for (const AxisRef ref : refs) size *= size_of(ref);
  return size;
}

AxisRef Mesh::read_axis(Cursor& cursor) const {
  const size_t begin = cursor.token_start();
  const std::string name = cursor.string_value();
  AxisRef ref{std::ranges::find(axis_names, name) - axis_names.begin()};
  // A number that names no axis is the place of one.
  const bool is_named = ref.axis < std::ssize(axis_names);
  if ((!is_named && !absl::SimpleAtoi(name, &ref.axis)) || ref.axis < 0 ||
      ref.axis >= std::ssize(axis_names)) {
    cursor.fail(begin, "the mesh has no axis '" + name + "'");
  }
  if (!cursor.eat(':')) return ref;
  cursor.expect('(');
  ref.pre_size = cursor.integer();
  cursor.expect(')');
  ref.size = cursor.integer();
  const int64_t whole = grid.dimensions[ref.axis];
  if (ref.pre_size < 1 || ref.size < 2 || ref.size >= whole || whole % ref.pre_size != 0 ||
      whole / ref.pre_size % ref.size != 0) {
    cursor.fail(begin, absl::StrCat("this is no proper part of an axis of size ", whole));
  }
  return ref;
}

std::vector<AxisRef> Mesh::read_axes(Cursor& cursor) const {
  std::vector<AxisRef> refs;
  cursor.list('{', '}', [&] { refs.push_back(read_axis(cursor)); });
  return refs;
}

std::string Mesh::axes_text(std::span<const AxisRef> refs, const char* separator) const {
  return absl::StrJoin(refs, separator, [&](std::string* out, AxisRef ref) {
    absl::StrAppend(out, "'", axis_names[ref.axis], "'");
    if (ref.size != 0) absl::StrAppend(out, ":(", ref.pre_size, ")", ref.size);
  });
}

void Mesh::require_disjoint(std::vector<AxisRef> refs, const Cursor& cursor, size_t begin) const {
  std::ranges::sort(refs, {}, [](AxisRef ref) { return std::pair(ref.axis, ref.pre_size); });
  for (size_t i = 1; i < refs.size(); ++i) {
    const AxisRef outer = refs[i - 1], inner = refs[i];
    if (outer.axis != inner.axis) continue;
    if (outer.size != 0 && inner.pre_size % (outer.pre_size * outer.size) == 0) continue;
    cursor.fail(begin, "this uses a part of axis '" + axis_names[outer.axis] + "' twice");
  }
}

}  // namespace hlod
