#pragma once

#include <vector>

#include "ir/eval/value.h"

namespace hlod::eval {

// A few large arrays that died lately. Fresh memory costs more than most kernels do, and the next
// instruction often wants the same shape.
class SpareArrays {
 public:
  // Takes the array of a value that is about to be dropped, if nothing else refers to it.
  void salvage(const Value& value);
  // Its elements are left as they were, so the caller must set them all.
  Literal take(const Shape& shape);

 private:
  std::vector<Literal> arrays_;  // The latest first.
  size_t bytes_ = 0;
};

}  // namespace hlod::eval
