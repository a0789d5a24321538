#include "ir/proto/literals.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "ir/core/element_codec.h"
#include "support/check.h"
#include "support/error.h"

namespace hlod::proto {
namespace {

static_assert(std::endian::native == std::endian::little, "elements are copied as they lie");

struct LiteralProto {
  static constexpr int kShape = 1, kTupleLiterals = 10, kDynamicSizes = 34;
};

struct ElementField {
  int number;
  bool has_varints = false;  // Otherwise the elements' own bytes.
};

ElementField field_for(ElementType type) {
  using enum ElementType;
  // clang-format off
  switch (type) {
    case kPred: return {2, true};
    case kU8: return {3};
    case kS32: return {4, true};
    case kS64: return {5, true};
    case kU32: return {6, true};
    case kU64: return {7, true};
    case kF32: return {8};
    case kF64: return {9};
    case kF16: return {11};
    case kC64: return {12};
    case kBF16: return {13};
    case kS8: return {15};
    case kU16: return {16};
    case kS16: return {17};
    default: return {proto_number(type)};  // XLA numbers the fields of all later types so.
  }
  // clang-format on
}

// Calls `copy(stored, row_major, count)` for runs of elements, by their positions in the order of
// the layout and in a Literal.
template <typename Copy>
void for_each_run(const Shape& shape, Copy copy) {
  const Ints& minor_to_major = shape.layout().minor_to_major;
  if (std::is_sorted(minor_to_major.rbegin(), minor_to_major.rend())) {
    return copy(0, 0, shape.element_count());
  }
  Ints strides(shape.rank(), 1), index(shape.rank());
  for (int64_t d = shape.rank() - 1; d > 0; --d) strides[d - 1] = strides[d] * shape.dimension(d);
  for (int64_t stored = 0, position = 0; stored < shape.element_count(); ++stored) {
    copy(stored, position, 1);
    for (const int64_t d : minor_to_major) {
      position += strides[d];
      if (++index[d] < shape.dimension(d)) break;
      position -= std::exchange(index[d], 0) * strides[d];
    }
  }
}

// In the order of the layout, `byte_width` bytes each.
std::string stored_elements(Message message, ElementType type) {
  const ElementField where = field_for(type);
  std::string bytes;
  if (where.has_varints) {
    const Ints values = message.integers(where.number);
    bytes.resize(values.size() * byte_width(type));
    for (int64_t i = 0; i < std::ssize(values); ++i) {
      store_bits(reinterpret_cast<std::byte*>(bytes.data()), byte_width(type), i,
                 type == ElementType::kPred ? static_cast<int64_t>(values[i] != 0) : values[i]);
    }
    return bytes;
  }
  for (const Field& field : message) {
    if (field.number != where.number) continue;
    bytes += field.type == Field::kVarint ? field.bytes() : field.payload;
  }
  return bytes;
}

bool is_packed(ElementType type) { return bit_width(type) < 8; }

std::byte low_bits(std::byte element, ElementType type) {
  return element & static_cast<std::byte>((1 << bit_width(type)) - 1);
}

// An array without elements takes no bytes here, but its text has a brace for each row.
bool has_too_many_empty_rows(const Shape& shape) {
  constexpr int64_t kMostRows = 4096;
  int64_t rows = 1;
  for (const int64_t size : shape.dimensions()) {
    if (size == 0) return rows > kMostRows;
    rows *= size;
  }
  return false;
}

Literal read_array(Message message, const Shape& shape, const Shape& stored_shape) {
  const Ints dynamic_sizes = message.integers(LiteralProto::kDynamicSizes);
  if (!shape.is_array() || shape.has_unbounded_dimension() || has_too_many_empty_rows(shape) ||
      (!dynamic_sizes.empty() && dynamic_sizes != shape.dimensions())) {
    return Literal::elided(shape);
  }
  const ElementType type = shape.type();
  const int64_t width = byte_width(type);
  const std::string stored = stored_elements(message, type);
  if (stored.empty()) return shape.element_count() == 0 ? Literal(shape) : Literal::elided(shape);
  if (std::ssize(stored) != shape.element_count() * width) {
    throw Error(absl::StrFormat("%s has %d elements, but the constant has %d",
                                shape.text_without_layout(), shape.element_count(),
                                stored.size() / width));
  }
  Literal literal(shape);
  for_each_run(stored_shape, [&](int64_t from, int64_t to, int64_t count) {
    std::memcpy(&literal.bytes()[to * width], &stored[from * width], count * width);
  });
  for (int64_t i = 0; is_packed(type) && i < shape.element_count(); ++i) {
    literal.bytes()[i] = low_bits(literal.bytes()[i], type);
    if (is_integer(type)) literal.set_integer(i, literal.integer(i));
  }
  return literal;
}

Literal read_part(Message message, const Shape& shape, const Shape& stored_shape) {
  if (!shape.is_tuple()) return read_array(message, shape, stored_shape);
  const std::vector<Message> parts = message.messages(LiteralProto::kTupleLiterals);
  if (std::ssize(parts) != shape.tuple_size()) {
    throw Error(absl::StrFormat("a tuple of %d has a constant with %d elements", shape.tuple_size(),
                                parts.size()));
  }
  std::vector<Literal> elements;
  for (int64_t i = 0; i < shape.tuple_size(); ++i) {
    elements.push_back(read_part(parts[i], shape.element(i), stored_shape.element(i)));
  }
  return Literal::tuple(std::move(elements));
}

// XLA's literals have no tiles, packing or memory space.
Shape with_plain_layouts(const Shape& shape) {
  if (shape.is_array()) return shape.with_layout({.minor_to_major = shape.layout().minor_to_major});
  if (!shape.is_tuple()) return shape;
  std::vector<Shape> elements;
  for (const Shape& element : shape.elements()) elements.push_back(with_plain_layouts(element));
  return Shape::tuple(std::move(elements));
}

void write_elements(MessageWriter& out, const Literal& literal) {
  const Shape& shape = literal.shape();
  if (shape.element_count() == 0) return;
  const ElementField where = field_for(shape.type());
  if (where.has_varints) {
    Ints values(shape.element_count());
    for_each_run(shape, [&](int64_t to, int64_t from, int64_t count) {
      for (int64_t i = 0; i < count; ++i) values[to + i] = literal.integer(from + i);
    });
    out.set_integers(where.number, values);
    return;
  }
  const int64_t width = byte_width(shape.type());
  std::string stored(literal.bytes().size(), '\0');
  for_each_run(shape, [&](int64_t to, int64_t from, int64_t count) {
    std::memcpy(&stored[to * width], &literal.bytes()[from * width], count * width);
  });
  if (is_packed(shape.type())) {
    for (std::byte& element : std::as_writable_bytes(std::span(stored))) {
      element = low_bits(element, shape.type());
    }
  }
  out.add(where.number, stored);
}

}  // namespace

Shape literal_shape(Message message, ShapeReader& shapes) {
  return shapes.read(message.message(LiteralProto::kShape));
}

Literal read_literal(Message message, const Shape& shape, ShapeReader& shapes) {
  if (message.encoded().empty()) return Literal::elided(shape);
  const Shape stored_shape = literal_shape(message, shapes);
  if (!equal_ignoring_layout(stored_shape, shape)) {
    throw Error("the constant's value has another shape than the constant");
  }
  return read_part(message, shape, stored_shape);
}

std::string encode_literal(const Literal& literal, ShapeWriter& shapes) {
  HLOD_DCHECK(!literal.is_elided());
  MessageWriter out;
  out.add(LiteralProto::kShape, shapes.encode(with_plain_layouts(literal.shape())));
  for (const Literal& element : literal.elements()) {
    out.add(LiteralProto::kTupleLiterals, encode_literal(element, shapes));
  }
  if (literal.shape().is_array()) write_elements(out, literal);
  if (literal.shape().dynamic_mask() != 0) {
    out.set_integers(LiteralProto::kDynamicSizes, literal.shape().dimensions());
  }
  return out.take();
}

}  // namespace hlod::proto
