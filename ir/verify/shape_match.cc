#include "ir/verify/shape_match.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

namespace hlod::verify {
namespace {

constexpr uint32_t kMostNodesToSpell = 8;

bool layouts_match(const Layout& a, const Layout& b, Match::Layouts strictness) {
  if (strictness == Match::kNoLayout) return true;
  if (strictness == Match::kDimensionOrder) return a.minor_to_major == b.minor_to_major;
  if (strictness == Match::kWholeLayout) return a == b;
  Layout moved = a;
  moved.memory_space = b.memory_space;
  return moved == b;
}

bool are_tuples_of_one_size(const Shape& a, const Shape& b) {
  return a.is_tuple() && b.is_tuple() && a.tuple_size() == b.tuple_size();
}

}  // namespace

bool matches(const Shape& a, const Shape& b, Match match) {
  if (a == b || a.is_unknown() || b.is_unknown()) return true;
  if (match.precision ? a.type() != b.type() : !same_but_for_precision(a.type(), b.type())) {
    return false;
  }
  if (a.is_buffer()) return matches(a.buffer_contents(), b.buffer_contents(), match);
  if (a.is_unrecognized()) {
    return a.type_name() == b.type_name() && matches(a.storage(), b.storage(), match);
  }
  if (a.is_tuple()) {
    return std::ranges::equal(a.elements(), b.elements(),
                              [&](const Shape& x, const Shape& y) { return matches(x, y, match); });
  }
  return a.dimensions() == b.dimensions() && layouts_match(a.layout(), b.layout(), match.layouts);
}

std::string brief_text(const Shape& shape, bool with_layout) {
  if (shape.node_count() > kMostNodesToSpell) {
    return absl::StrCat("a tuple of ", shape.tuple_size());
  }
  return with_layout ? shape.text() : shape.text_without_layout();
}

std::string mismatch_text(const Shape& expected, const Shape& found, Match match) {
  ShapeIndex index;
  const Shape* want = &expected;
  const Shape* have = &found;
  while (are_tuples_of_one_size(*want, *have)) {
    int64_t i = 0;
    while (i < want->tuple_size() && matches(want->element(i), have->element(i), match)) ++i;
    if (i == want->tuple_size()) break;
    index.push_back(i);
    want = &want->element(i);
    have = &have->element(i);
  }
  const bool only_layout_differs = matches(*want, *have, {.precision = match.precision});
  return absl::StrCat("expected ", brief_text(*want, only_layout_differs),
                      index.empty() ? "" : " at element " + index_text(index), ", found ",
                      brief_text(*have, only_layout_differs));
}

Shape corrected(const Shape& expected, const Shape& found, Match match) {
  if (matches(expected, found, match)) return found;
  if (are_tuples_of_one_size(expected, found)) {
    std::vector<Shape> elements;
    elements.reserve(expected.elements().size());
    for (int64_t i = 0; i < expected.tuple_size(); ++i) {
      elements.push_back(corrected(expected.element(i), found.element(i), match));
    }
    return Shape::tuple(std::move(elements));
  }
  if (!expected.is_array() || !found.is_array()) return expected;
  const bool keeps_type = !match.precision && same_but_for_precision(expected.type(), found.type());
  const bool keeps_layout = match.layouts == Match::kNoLayout && expected.rank() == found.rank();
  return Shape::array(keeps_type ? found.type() : expected.type(), expected.dimensions(),
                      keeps_layout ? found.layout() : expected.layout(), expected.dynamic_mask());
}

int64_t unpadded_bytes(const Shape& array) {
  const int64_t packed = array.layout().element_bits;
  if (packed > 0 && packed < 8) return (array.element_count() * packed + 7) / 8;
  return array.element_count() * byte_width(array.type());
}

}  // namespace hlod::verify
