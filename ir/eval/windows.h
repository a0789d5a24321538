#pragma once

#include <absl/functional/function_ref.h>

#include <span>

#include "ir/eval/operation.h"

namespace hlod::eval {

// An element under a window, by its row-major position in the input and in the window.
struct Tap {
  int64_t input = 0, window = 0;
};

// Visits each placement of the instruction's window, by its row-major position in the output.
// Padding and the holes of dilation have no taps.
void for_each_window(const Operation& op, IntSpan input_sizes, IntSpan output_sizes,
                     absl::FunctionRef<void(int64_t, std::span<const Tap>)> visit);

}  // namespace hlod::eval
