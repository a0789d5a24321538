// Reductions by one common operation, whose running values stay in registers.
#pragma once

#include <cstddef>

#include "ir/core/opcode.h"
#include "ir/core/shape.h"

namespace hlod::eval {

// A list, or a progression, which takes no memory however long it is.
class Offsets {
 public:
  explicit Offsets(IntSpan list) : list_(list.data()), size_(list.size()) {}
  Offsets(int64_t first, int64_t step, size_t size) : first_(first), step_(step), size_(size) {}
  static Offsets zero() { return {0, 0, 1}; }

  size_t size() const { return size_; }
  int64_t operator[](size_t i) const {
    return list_ ? list_[i] : first_ + static_cast<int64_t>(i) * step_;
  }

 private:
  const int64_t* list_ = nullptr;
  int64_t first_ = 0, step_ = 0;
  size_t size_;
};

// Line i folds the inputs at starts[i] + each of `terms`, in order. Its value after each of the
// last terms goes to the output at outputs[i] + one of `stops`, the first of which it starts from.
// No two lines share an output.
struct FoldLines {
  IntSpan outputs, starts;
  Offsets terms = Offsets::zero(), stops = Offsets::zero();
};

using FoldKernel = void (*)(const std::byte* input, std::byte* output, const FoldLines& lines);
FoldKernel fold_kernel(Opcode opcode, ElementType type);  // Null if there is none.

}  // namespace hlod::eval
