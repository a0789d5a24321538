#include "ir/core/shape.h"

#include <absl/hash/hash.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <tuple>

#include "ir/core/limits.h"
#include "support/check.h"
#include "support/error.h"

namespace hlod {
namespace {

// Sizes saturate, so that a sum of absurd ones stays absurd and does not wrap.
constexpr int64_t kMostBytes = int64_t{1} << 60;

int64_t saturating_product(int64_t a, int64_t b) {
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? kMostBytes : std::min(product, kMostBytes);
}

int64_t divide_up(int64_t a, int64_t b) { return a / b + (a % b != 0 ? 1 : 0); }

int64_t count_elements(const Ints& dimensions) {
  int64_t without_zeros = 1;
  for (const int64_t size : dimensions) {
    if (size == Shape::kUnbounded || size == 0) continue;
    if (size < 0) throw Error(absl::StrCat("a dimension cannot have the size ", size));
    without_zeros = saturating_product(without_zeros, size);
    if (without_zeros > limits::kElements) {
      throw Error("this shape has too many elements; the limit is 2^56");
    }
  }
  return std::ranges::count(dimensions, 0) > 0 ? 0 : without_zeros;
}

void check_layout(const Layout& layout, size_t rank) {
  uint64_t seen = 0;
  bool is_permutation = layout.minor_to_major.size() == rank;
  for (const int64_t d : layout.minor_to_major) {
    is_permutation = is_permutation && static_cast<size_t>(d) < rank && (seen >> d & 1) == 0;
    if (is_permutation) seen |= uint64_t{1} << d;
  }
  if (!is_permutation) {
    throw Error(absl::StrCat("the layout {", absl::StrJoin(layout.minor_to_major, ","),
                             "} must list each of the ", rank, " dimensions once"));
  }
  for (const Ints& tile : layout.tiles) {
    for (const int64_t size : tile) {
      if (size < 0 && size != Layout::kCombinedDimension) throw Error("a tile cannot be negative");
    }
  }
  if (layout.tail_padding_elements < 1 || layout.element_bits < 0 || layout.memory_space < 0) {
    throw Error("a layout's L() must be positive, and its E() and S() cannot be negative");
  }
}

// A tile covers the most minor dimensions and pads each to a multiple of itself. Only the first
// tile pads; the others arrange what is inside it.
int64_t padded_element_count(const Shape& shape) {
  const Layout& layout = shape.layout();
  if (layout.tiles.empty() || shape.element_count() == 0) return shape.element_count();
  const Ints& tile = layout.tiles.front();
  const size_t rank = layout.minor_to_major.size();
  int64_t count = 1;
  int64_t pending = 1;  // Dimensions that `*` folds into the next one.
  for (size_t minor = std::max(rank, tile.size()); minor-- > 0;) {
    const int64_t size = minor < rank ? shape.dimension(layout.minor_to_major[minor]) : 1;
    const int64_t step = minor < tile.size() ? tile[tile.size() - 1 - minor] : 1;
    pending *= std::max<int64_t>(size, 1);
    if (step <= 0) continue;
    count = saturating_product(count, saturating_product(divide_up(pending, step), step));
    pending = 1;
  }
  return saturating_product(count, pending);
}

void append_layout(std::string& out, const Layout& layout) {
  std::string notes = layout.tiles.empty() ? "" : "T";
  for (const Ints& tile : layout.tiles) {
    const auto size_or_star = [](std::string* text, int64_t size) {
      *text += size == Layout::kCombinedDimension ? "*" : std::to_string(size);
    };
    absl::StrAppend(&notes, "(", absl::StrJoin(tile, ",", size_or_star), ")");
  }
  if (layout.tail_padding_elements != 1) {
    absl::StrAppend(&notes, "L(", layout.tail_padding_elements, ")");
  }
  notes += layout.index_types;
  if (layout.element_bits != 0) absl::StrAppend(&notes, "E(", layout.element_bits, ")");
  if (layout.memory_space != 0) absl::StrAppend(&notes, "S(", layout.memory_space, ")");
  absl::StrAppend(&notes, layout.trailing_annotations, layout.unknown_annotations);
  if (layout.minor_to_major.empty() && notes.empty()) return;
  absl::StrAppend(&out, "{", absl::StrJoin(layout.minor_to_major, ","), notes.empty() ? "" : ":",
                  notes, "}");
}

void append_shape(std::string& out, const Shape& shape, bool with_layout) {
  const auto append_part = [&](const Shape& part) {
    out += with_layout ? part.text() : part.text_without_layout();
  };
  if (shape.is_unknown()) {
    out += '?';
  } else if (shape.is_unrecognized()) {
    const size_t begin = out.size();
    append_part(shape.storage());
    out.replace(begin, name_of(shape.storage().type()).size(), shape.type_name());
  } else if (shape.is_buffer()) {
    out += "b(";
    append_part(shape.buffer_contents());
    out += ')';
  } else if (shape.is_tuple()) {
    out += '(';
    for (int64_t i = 0; i < shape.tuple_size(); ++i) {
      if (i > 0) out += ", ";
      if (i > 0 && i % 5 == 0) absl::StrAppend(&out, "/*index=", i, "*/");
      append_part(shape.element(i));
    }
    out += ')';
  } else {
    out.append(name_of(shape.type())) += '[';
    for (int64_t d = 0; d < shape.rank(); ++d) {
      if (d > 0) out += ',';
      if (shape.dimension(d) == Shape::kUnbounded) {
        out += '?';
      } else {
        absl::StrAppend(&out, shape.is_dynamic(d) ? "<=" : "", shape.dimension(d));
      }
    }
    out += ']';
    if (with_layout) append_layout(out, shape.layout());
  }
}

}  // namespace

std::string index_text(IntSpan index) { return absl::StrCat("{", absl::StrJoin(index, ","), "}"); }

Layout Layout::row_major(size_t rank) {
  Layout layout;
  layout.minor_to_major.resize(rank);
  std::iota(layout.minor_to_major.rbegin(), layout.minor_to_major.rend(), 0);
  return layout;
}

Shape::Shape(Rep rep) {
  const Layout& layout = rep.layout;
  rep.hash = absl::HashOf(rep.type, rep.dimensions, rep.dynamic, layout.minor_to_major,
                          layout.tiles, layout.memory_space, rep.elements);
  rep.has_unrecognized_part = rep.type == ElementType::kUnrecognized ||
                              !layout.unknown_annotations.empty() ||
                              std::ranges::any_of(rep.elements, &Shape::has_unrecognized_part);
  rep_ = Shared<Rep>(std::move(rep));
}

const Shape::Rep Shape::kUnknown;

Shape Shape::array(ElementType type, Ints dimensions, Layout layout, uint64_t dynamic) {
  if (dimensions.size() > limits::kRank) {
    throw Error(absl::StrCat("this shape has ", dimensions.size(), " dimensions; the limit is ",
                             limits::kRank));
  }
  check_layout(layout, dimensions.size());
  for (size_t d = 0; d < dimensions.size(); ++d) {
    if (dimensions[d] == kUnbounded) dynamic |= uint64_t{1} << d;
  }
  const int64_t element_count = count_elements(dimensions);
  return Shape(Rep{.type = type,
                   .dynamic = dynamic,
                   .element_count = element_count,
                   .dimensions = std::move(dimensions),
                   .layout = std::move(layout)});
}

Shape Shape::array(ElementType type, Ints dimensions) {
  Layout layout = Layout::row_major(dimensions.size());
  return array(type, std::move(dimensions), std::move(layout));
}

Shape Shape::tuple(std::vector<Shape> elements) {
  Rep rep{.type = ElementType::kTuple, .depth = 1};
  rep.element_nodes.reserve(elements.size());
  for (const Shape& element : elements) {
    rep.depth = std::max<uint8_t>(rep.depth, element.rep().depth + 1);
    rep.element_nodes.push_back(rep.node_count);
    rep.node_count += element.node_count();
    // Inferred shapes share their parts, so a short text could describe an enormous one.
    if (rep.node_count > limits::kTupleNodes) {
      throw Error(absl::StrCat("this tuple has more than ", limits::kTupleNodes, " parts"));
    }
  }
  if (rep.depth > limits::kNesting) {
    throw Error(absl::StrCat("tuples nest more than ", limits::kNesting, " deep"));
  }
  rep.elements = std::move(elements);
  return Shape(std::move(rep));
}

Shape Shape::token() { return Shape(Rep{.type = ElementType::kToken}); }

Shape Shape::opaque() { return Shape(Rep{.type = ElementType::kOpaque}); }

Shape Shape::buffer(Shape contents) {
  if (!contents.is_array() && !contents.is_unrecognized())
    throw Error("a buffer must hold an array");
  return Shape(Rep{.type = ElementType::kBuffer, .elements = {std::move(contents)}});
}

Shape Shape::unrecognized(std::string type_name, Shape storage) {
  HLOD_DCHECK(storage.is_array());
  return Shape(Rep{.type = ElementType::kUnrecognized,
                   .elements = {std::move(storage)},
                   .type_name = std::move(type_name)});
}

Shape Shape::with_type(ElementType type) const {
  return type == this->type() ? *this : array(type, dimensions(), layout(), dynamic_mask());
}

Shape Shape::with_layout(Layout layout) const {
  return array(type(), dimensions(), std::move(layout), dynamic_mask());
}

int64_t Shape::leaf_count() const {
  int64_t count = is_tuple() ? 0 : 1;
  for (const Shape& element : elements()) count += element.leaf_count();
  return count;
}

int64_t Shape::element_containing(uint32_t node) const {
  return std::ranges::upper_bound(rep().element_nodes, node) - rep().element_nodes.begin() - 1;
}

std::optional<uint32_t> Shape::node_at(IntSpan index) const {
  const Shape* shape = this;
  uint32_t node = 0;
  for (const int64_t i : index) {
    if (i < 0 || i >= shape->tuple_size()) return std::nullopt;
    node += shape->element_node(i);
    shape = &shape->element(i);
  }
  return node;
}

ShapeIndex Shape::index_of(uint32_t node) const {
  ShapeIndex index;
  for (const Shape* shape = this; node > 0; shape = &shape->element(index.back())) {
    index.push_back(shape->element_containing(node));
    node -= shape->element_node(index.back());
  }
  return index;
}

const Shape& Shape::subshape(uint32_t node) const {
  if (node == 0) return *this;
  const int64_t i = element_containing(node);
  return element(i).subshape(node - element_node(i));
}

int64_t Shape::byte_size() const {
  if (!is_array()) {
    int64_t sum = 0;
    for (const Shape& part : rep().elements) sum = std::min(sum + part.byte_size(), kMostBytes);
    return sum;
  }
  const int64_t alignment = layout().tail_padding_elements;
  const int64_t count =
      saturating_product(divide_up(padded_element_count(*this), alignment), alignment);
  if (layout().element_bits == 0) return saturating_product(count, byte_width(type()));
  return divide_up(saturating_product(count, layout().element_bits), 8);
}

const std::string& Shape::remembered_text(const LazyText& lazy, bool with_layout) const {
  std::string* known = lazy.text.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  auto made = std::make_unique<std::string>();
  append_shape(*made, *this, with_layout);
  return lazy.text.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

bool Shape::deep_equal(const Shape& a, const Shape& b) {
  const auto fields = [](const Rep& rep) {
    return std::tie(rep.type, rep.dynamic, rep.dimensions, rep.layout, rep.elements, rep.type_name);
  };
  return fields(a.rep()) == fields(b.rep());
}

bool equal_ignoring_layout(const Shape& a, const Shape& b) {
  if (a == b) return true;
  if (a.type() != b.type()) return false;
  if (a.is_buffer()) return equal_ignoring_layout(a.buffer_contents(), b.buffer_contents());
  if (a.is_unrecognized()) {
    return a.type_name() == b.type_name() && equal_ignoring_layout(a.storage(), b.storage());
  }
  return a.dimensions() == b.dimensions() &&
         std::ranges::equal(a.elements(), b.elements(), equal_ignoring_layout);
}

}  // namespace hlod
