// Where the window of a convolution or a reduction lies. Padding and the holes of dilation have no
// taps.
#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <vector>

#include "ir/eval/kernels/fold.h"
#include "ir/eval/operation.h"

namespace hlod::eval {

// Placements of the window that have the same taps, as offsets.
struct WindowSet {
  Ints outputs, starts;  // For each placement, in the output and in the input.
  Ints taps, weights;    // For each tap, from the start and in the kernel.
};

// Windows that grow along one dimension, each by one element, as those of a running sum do.
struct RunningWindows {
  Ints outputs, starts;  // For each line.
  Offsets taps;
  Offsets stops;  // For each of the last taps, the output whose window ends there.
};

// None if the instruction's windows are of another kind. With `may_reverse`, they may also grow
// towards the start.
std::optional<RunningWindows> running_windows(const Operation& op, IntSpan input_sizes,
                                              IntSpan output_sizes, bool may_reverse);

class Windows {
 public:
  struct Strides {
    Ints input, output, kernel;  // Only a convolution has a kernel.
  };

  // Of the instruction's window.
  Windows(const Operation& op, IntSpan input_sizes, IntSpan output_sizes);

  // Leaves out the placements that have no taps.
  void for_each_set(const Strides& strides, absl::FunctionRef<void(const WindowSet&)> visit) const;

 private:
  // Of one placement along one dimension.
  struct Taps {
    int64_t count = 0, first_input = 0, first_weight = 0;
  };
  struct Dimension {
    std::vector<Taps> placements;
    int64_t input_step = 1, weight_step = 1;
  };

  Budget& budget_;
  std::vector<Dimension> dimensions_;
};

}  // namespace hlod::eval
