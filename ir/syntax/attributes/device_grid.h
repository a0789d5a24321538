#pragma once

#include <optional>
#include <string>

#include "ir/core/device_order.h"
#include "ir/syntax/cursor.h"

namespace hlod {

// An array of devices: `[2,2]0,2,1,3`, or the same as `[2,2]<=[2,2]T(1,0)`.
struct DeviceGrid {
  Ints dimensions;
  std::optional<DeviceOrder> order;
  Ints listed;  // Where it has no `order`.

  // Makes sure that the devices fill the dimensions.
  static DeviceGrid read(Cursor& cursor);
  // Reads the devices alone, and makes sure of the same. An error starts at `begin`.
  void read_devices(Cursor& cursor, size_t begin, bool is_iota);
  std::string text() const;

  int64_t count() const;
  Ints devices() const { return order ? order->devices() : listed; }

  // Neither does anything where it would have to list more than limits::kSpelledOutDevices.
  bool transpose(IntSpan permutation);  // Dimension i becomes the former `permutation[i]`.
  void sort_along_last_dimension();

 private:
  bool list_devices();
  bool transpose_order(IntSpan permutation);
};

}  // namespace hlod
