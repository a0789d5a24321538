// Which devices a collective joins.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/core/attribute.h"
#include "ir/syntax/attributes/device_grid.h"
#include "ir/syntax/attributes/mesh.h"

namespace hlod {

// In one of three notations. The two short ones are partitions into groups of one size.
struct ReplicaGroups {
  std::vector<Ints> listed;        // `{{0,1},{2,3}}`. None stands for one group of all.
  std::optional<DeviceGrid> iota;  // `[2,2]<=[4]`
  std::optional<Mesh> mesh;        // `mesh['x'=2,'y'=2] {'y'}`: a group runs along `axes`.
  std::vector<AxisRef> axes;

  bool is_listed() const { return !iota && !mesh; }
  // These two list no devices. The size is that of the first group, or zero if there is none.
  int64_t count() const;
  int64_t size() const;
  std::vector<Ints> expand() const;
  std::string text() const;
};

// Empty where the attribute is absent, or has a form that we do not know.
ReplicaGroups replica_groups_of(const Attributes& attributes);

}  // namespace hlod
