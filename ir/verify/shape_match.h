// Comparing shapes more or less strictly, and saying briefly how they differ.
#pragma once

#include <cstdint>
#include <string>

#include "ir/core/shape.h"

namespace hlod::verify {

// What has to agree besides tuple structure, dimensions and the kind of element. Whether a
// dimension is a bound never has to.
struct Match {
  enum Layouts : uint8_t { kNoLayout, kDimensionOrder, kAllButMemorySpace, kWholeLayout };

  bool precision = true;  // If not, one floating-point type is as good as another.
  Layouts layouts = kNoLayout;
};
inline constexpr Match kAnyPrecision{.precision = false};

inline bool same_but_for_precision(ElementType a, ElementType b) {
  return a == b || (is_float(a) && is_float(b));
}

// An unknown shape matches anything.
bool matches(const Shape& a, const Shape& b, Match match);

// "expected f32[2], found f32[3]". Of tuples, it names the first element that differs.
std::string mismatch_text(const Shape& expected, const Shape& found, Match match);

// The shape's text, or for a large tuple its size.
std::string brief_text(const Shape& shape, bool with_layout = false);

// `expected`, but with as much of `found` as the match permits, such as its layouts.
Shape corrected(const Shape& expected, const Shape& found, Match match);

// An array's size without the padding of tiles, which is for the backend to say.
int64_t unpadded_bytes(const Shape& array);

// Calls `visit(index, leaf)` for each shape within that is no tuple.
template <typename Visit>
void for_each_leaf(const Shape& shape, ShapeIndex& index, const Visit& visit) {
  if (!shape.is_tuple()) return visit(index, shape);
  for (int64_t i = 0; i < shape.tuple_size(); ++i) {
    index.push_back(i);
    for_each_leaf(shape.element(i), index, visit);
    index.pop_back();
  }
}
template <typename Visit>
void for_each_leaf(const Shape& shape, const Visit& visit) {
  ShapeIndex index;
  for_each_leaf(shape, index, visit);
}

}  // namespace hlod::verify
