// Shapes: immutable, cheap to copy, and independent of any module.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/core/element_type.h"
#include "support/shared.h"

namespace hlod {

using Ints = std::vector<int64_t>;
using IntSpan = std::span<const int64_t>;

// A path through nested tuples. The empty one names the whole shape.
using ShapeIndex = Ints;
std::string index_text(IntSpan index);  // "{0,2}"

struct Layout {
  static constexpr int64_t kCombinedDimension = -1;  // `*` in a tile.

  Ints minor_to_major;
  std::vector<Ints> tiles;
  int64_t tail_padding_elements = 1;  // L(n)
  std::string index_types;            // #(type)*(type), as text
  int64_t element_bits = 0;           // E(n); zero means the type's own width
  int64_t memory_space = 0;           // S(n)
  std::string trailing_annotations;   // SC(...), P(...) and M(n), as text
  std::string unknown_annotations;    // Those that we do not know, as text

  static Layout row_major(size_t rank);
  friend bool operator==(const Layout&, const Layout&) = default;
};

class Shape {
 public:
  static constexpr int64_t kUnbounded = INT64_MIN;  // The dimension `?`.

  Shape() = default;  // Unknown.

  // Bit d of `dynamic` makes dimension d a bound, `<=n`. Throws Error for a negative size,
  // a layout that is no permutation, and past the limits on rank and element count.
  static Shape array(ElementType type, Ints dimensions, Layout layout, uint64_t dynamic = 0);
  static Shape array(ElementType type, Ints dimensions);  // Row-major, as when text gives none.
  static Shape scalar(ElementType type) { return array(type, {}); }
  static Shape tuple(std::vector<Shape> elements);  // Throws Error past the limit on nesting.
  static Shape token();
  static Shape opaque();
  static Shape buffer(Shape contents);
  // An array of an element type that we do not know. It is no array to `is_array`. `storage` has
  // its dimensions and layout, and a known type that is as wide as the name suggests.
  static Shape unrecognized(std::string type_name, Shape storage);

  ElementType type() const { return rep().type; }
  bool is_unknown() const { return !rep_; }
  bool is_array() const { return is_array_type(type()); }
  bool is_tuple() const { return type() == ElementType::kTuple; }
  bool is_token() const { return type() == ElementType::kToken; }
  bool is_buffer() const { return type() == ElementType::kBuffer; }
  bool is_unrecognized() const { return type() == ElementType::kUnrecognized; }
  // Whether it or a part of it has an element type or a layout annotation that we do not know.
  bool has_unrecognized_part() const { return rep().has_unrecognized_part; }
  bool is_scalar() const { return is_array() && rank() == 0; }

  // Of arrays. Other shapes have no dimensions.
  int64_t rank() const { return static_cast<int64_t>(rep().dimensions.size()); }
  const Ints& dimensions() const { return rep().dimensions; }
  int64_t dimension(int64_t d) const { return rep().dimensions[d]; }
  uint64_t dynamic_mask() const { return rep().dynamic; }
  bool is_dynamic(int64_t d) const { return (rep().dynamic >> d & 1) != 0; }
  bool has_unbounded_dimension() const {
    return dynamic_mask() != 0 && std::ranges::count(dimensions(), kUnbounded) > 0;
  }
  const Layout& layout() const { return rep().layout; }
  int64_t element_count() const { return rep().element_count; }  // `?` counts as one.
  Shape with_type(ElementType type) const;
  Shape with_layout(Layout layout) const;

  // Of tuples. Other shapes have no elements.
  std::span<const Shape> elements() const {
    return is_tuple() ? std::span<const Shape>(rep().elements) : std::span<const Shape>();
  }
  const Shape& element(int64_t i) const { return rep().elements[i]; }
  int64_t tuple_size() const { return static_cast<int64_t>(elements().size()); }
  int64_t leaf_count() const;  // Of the shapes within it, or itself, that are no tuples.
  const Shape& buffer_contents() const { return rep().elements[0]; }

  // Of an unrecognized array.
  const std::string& type_name() const { return rep().type_name; }
  const Shape& storage() const { return rep().elements[0]; }

  // Nodes number a shape and all shapes within it in preorder: 0 is the whole, and a subshape
  // covers a contiguous range. Analyses use them in place of indices.
  uint32_t node_count() const { return rep().node_count; }
  uint32_t element_node(int64_t i) const { return rep().element_nodes[i]; }
  int64_t element_containing(uint32_t node) const;  // For node > 0.
  std::optional<uint32_t> node_at(IntSpan index) const;
  ShapeIndex index_of(uint32_t node) const;
  const Shape& subshape(uint32_t node) const;

  // Padded as the layout's tiles ask. A tuple takes the sum of its elements.
  int64_t byte_size() const;

  // "f32[2,3]{1,0}" and "f32[2,3]", as XLA prints them. Both are remembered.
  const std::string& text() const { return remembered_text(rep().text, true); }
  const std::string& text_without_layout() const { return remembered_text(rep().bare_text, false); }

  // Equal in every respect, layouts included.
  friend bool operator==(const Shape& a, const Shape& b) {
    return a.rep_.get() == b.rep_.get() || (a.rep().hash == b.rep().hash && deep_equal(a, b));
  }
  size_t hash() const { return rep().hash; }
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Shape& shape) {
    return Hash::combine(std::move(hash), shape.hash());
  }

 private:
  // A string made on first use, by whichever thread asks first.
  struct LazyText {
    LazyText() = default;
    LazyText(LazyText&& /*not yet made*/) noexcept {}
    ~LazyText() { delete text.load(); }
    mutable std::atomic<std::string*> text{nullptr};
  };
  struct Rep {
    ElementType type = ElementType::kUnknown;
    uint8_t depth = 0;
    bool has_unrecognized_part = false;
    uint32_t node_count = 1;
    uint64_t dynamic = 0;
    int64_t element_count = 0;
    size_t hash = 0;
    Ints dimensions;
    Layout layout;
    std::vector<Shape> elements;
    std::vector<uint32_t> element_nodes;
    std::string type_name;
    LazyText text, bare_text;
  };
  explicit Shape(Rep rep);
  const std::string& remembered_text(const LazyText& lazy, bool with_layout) const;
  static bool deep_equal(const Shape& a, const Shape& b);

  const Rep& rep() const { return rep_ ? *rep_ : kUnknown; }

  static const Rep kUnknown;
  Shared<Rep> rep_;  // None if unknown, which so costs nothing to make or to copy.
};

// The same types, dimensions and tuple structure; layouts and `<=` may differ.
bool equal_ignoring_layout(const Shape& a, const Shape& b);

}  // namespace hlod
