// Which devices take part in a collective.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/core/instruction.h"
#include "ir/core/module_header.h"
#include "ir/verify/device_counts.h"

namespace hlod {

class DeviceGroups {
 public:
  struct Group {
    int64_t size = 1;
    // By the user's names if the header has the mesh, and else as `replica_groups` names them.
    std::vector<std::string> axes;
  };

  explicit DeviceGroups(const ModuleHeader& header);

  Group of(const Instruction& collective) const;

 private:
  struct Axis {
    std::string name;
    int64_t size = 1;
  };

  void read_mesh(const std::string& frontend_attributes);
  std::vector<std::string> axes_spanned_by(const Ints& devices) const;

  const DeviceCounts counts_;
  std::vector<Axis> mesh_;
};

}  // namespace hlod
