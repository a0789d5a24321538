// How a value is spread over devices.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/syntax/attributes/device_grid.h"
#include "ir/syntax/attributes/mesh.h"

namespace hlod {

// `mesh['x'=2,'y'=2], [{'x'}, {?}], unreduced={'y'}`
struct NamedSharding {
  struct Dimension {
    std::vector<AxisRef> axes;
    bool is_open = false;  // `?`: propagation may add axes.
  };

  Mesh mesh;
  std::vector<Dimension> dimensions;
  std::vector<AxisRef> replicated, unreduced, manual;

  // Whether it neither splits the array nor places it on one device.
  bool is_untiled() const;
};

struct ArraySharding {
  // `maximal`, `manual`, `unreduced`, `replicated` or `unknown`. Empty if it is tiled or named.
  std::string kind;
  std::optional<int64_t> device;       // Of a maximal one.
  std::optional<DeviceGrid> grid;      // Of a tiled one,
  std::vector<std::string> subgroups;  // and the kinds of that grid's trailing dimensions.
  std::optional<NamedSharding> named;

  std::string reduction;              // `max` or `min`, if what is unreduced is not to be summed.
  std::string shard_group;            // Such as `shard_as 1`.
  std::vector<std::string> metadata;  // Each as it prints: `{op_name="a"}`.

  std::string text(bool with_metadata = true) const;
};

struct Sharding {
  bool is_tuple = false;  // If so, `arrays` has one for each array. If not, it has one for all.
  std::vector<ArraySharding> arrays;

  const ArraySharding& operator[](size_t leaf) const { return arrays[is_tuple ? leaf : 0]; }
  std::string text(bool with_metadata = true) const;
};

// Of the text of an Attr::kSharding.
Sharding parse_sharding(std::string_view text);

// The part of an ArraySharding from the mesh on, but for the closing brace.
void read_named_sharding(Cursor& cursor, ArraySharding& sharding);
std::string named_sharding_text(const NamedSharding& named, const std::string& reduction);

}  // namespace hlod
