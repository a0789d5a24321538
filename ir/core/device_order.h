// An order of devices in the notation `[4,2]T(1,0)`: count from zero, reshape, transpose, flatten.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/core/shape.h"

namespace hlod {

// Held as nested loops, each with its step, which makes equal orders equal.
class DeviceOrder {
 public:
  DeviceOrder() = default;  // Of one device.
  // The sizes must be positive, and their product must not overflow.
  DeviceOrder(IntSpan sizes, IntSpan permutation);

  int64_t count() const;
  Ints devices() const;
  // The simplest notation for it.
  Ints sizes() const;
  Ints permutation() const;
  std::string text() const;

  // Takes away and returns the inner loops that make runs of `length` devices, if any do.
  std::optional<DeviceOrder> take_runs(int64_t length);
  // Nests the loops of `inner` within its own.
  void append(const DeviceOrder& inner);
  // Into ascending order.
  void sort();

 private:
  struct Loop {
    int64_t size, step;
  };
  void append(Loop loop);

  std::vector<Loop> loops_;  // Outermost first.
};

}  // namespace hlod
