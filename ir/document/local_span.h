#pragma once

#include <cstdint>

#include "ir/core/diagnostic.h"

namespace hlod {

// Within a segment, in half the room of a Span.
struct LocalSpan {
  uint32_t begin = 0, end = 0;

  LocalSpan() = default;
  explicit LocalSpan(Span span) : begin(span.begin), end(span.end) {}
  Span from(size_t base) const { return {base + begin, base + end}; }
};

}  // namespace hlod
