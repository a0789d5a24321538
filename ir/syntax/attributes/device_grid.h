#pragma once

#include <optional>
#include <string>

#include "ir/core/device_order.h"
#include "ir/syntax/cursor.h"

namespace hlod::attribute_text {

// An array of devices: `[2,2]0,2,1,3`, or the same as `[2,2]<=[2,2]T(1,0)`.
struct DeviceGrid {
  Ints dimensions;
  std::optional<DeviceOrder> order;
  Ints listed;  // Where it has no `order`.

  // Makes sure that the devices fill the dimensions.
  static DeviceGrid read(Cursor& cursor);
  std::string text() const;

  // Neither does anything where it would have to list more than limits::kSpelledOutDevices.
  bool transpose(IntSpan permutation);  // Dimension i becomes the former `permutation[i]`.
  void sort_along_last_dimension();

 private:
  bool list_devices();
  bool transpose_order(IntSpan permutation);
};

}  // namespace hlod::attribute_text
