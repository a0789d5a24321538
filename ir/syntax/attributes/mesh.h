// Device meshes, which named shardings and replica groups refer to.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/syntax/attributes/device_grid.h"
#include "ir/syntax/cursor.h"

namespace hlod {

// An axis of a mesh, `'x'`, or a sub-axis, `'x':(2)4`. For that, the axis is reshaped to
// [pre_size, size, rest], and the middle dimension is meant.
struct AxisRef {
  int64_t axis = 0;
  int64_t pre_size = 1;
  int64_t size = 0;  // Zero for the whole axis.
};

// `mesh['x'=2,'y'=4]`, perhaps with `, device_ids=(...)`, or `maximal_mesh[device_id=3]`.
struct Mesh {
  std::vector<std::string> axis_names;
  DeviceGrid grid;                     // A dimension for each axis.
  std::optional<int64_t> only_device;  // Of a maximal mesh, which has no axes.

  static bool is_next(Cursor cursor);
  static Mesh read(Cursor& cursor);
  std::string text() const;

  int64_t size_of(AxisRef ref) const {
    return ref.size != 0 ? ref.size : grid.dimensions[ref.axis];
  }
  int64_t size_of(std::span<const AxisRef> refs) const;

  AxisRef read_axis(Cursor& cursor) const;
  std::vector<AxisRef> read_axes(Cursor& cursor) const;  // In braces.
  std::string axes_text(std::span<const AxisRef> refs, const char* separator) const;
  // Throws SyntaxError, from `begin` to the cursor, if two of them share a part of an axis.
  void require_disjoint(std::vector<AxisRef> refs, const Cursor& cursor, size_t begin) const;
};

}  // namespace hlod
