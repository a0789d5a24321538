#include "ir/proto/shapes.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "ir/core/limits.h"
#include "ir/proto/unknowns.h"
#include "ir/syntax/cursor.h"
#include "ir/syntax/shape_parser.h"
#include "support/error.h"

namespace hlod::proto {
namespace {

// clang-format off
struct ShapeProto {
  static constexpr int kElementType = 2, kDimensions = 3, kTupleShapes = 4, kLayout = 5,
      kIsDynamic = 6;
};
struct LayoutProto {
  static constexpr int kMinorToMajor = 1, kTiles = 6, kElementBits = 7, kMemorySpace = 8,
      kPhysicalShape = 10, kIndexType = 11, kPointerType = 12, kMetadataPrefixBytes = 15,
      kTailPadding = 16, kSplitConfigs = 17;
  static constexpr int kTileDimensions = 1, kSplitDimension = 1, kSplitIndices = 2;
  static constexpr int64_t kCombinedDimension = INT64_MIN;
};
// clang-format on
struct ProgramShapeProto {
  static constexpr int kParameters = 1, kResult = 2, kParameterNames = 3;
};

std::optional<ElementType> known_type(int64_t number) {
  if (number <= 0 || number > INT16_MAX) throw Error("a shape has no valid element type");
  return element_type_numbered(static_cast<int>(number));
}

std::string type_name(int64_t number) {
  const std::optional<ElementType> type = known_type(number);
  return type ? std::string(name_of(*type)) : numbered_name(kUnknownType, number);
}

int64_t type_number(std::string_view name) {
  if (const std::optional<ElementType> type = element_type_named(name)) return proto_number(*type);
  if (const std::optional<int64_t> number = number_in_name(kUnknownType, name)) return *number;
  throw NoProtoForm("the element type", name);
}

}  // namespace

Shape ShapeReader::read(Message message, int depth) {
  if (const auto found = known_.find(message.encoded()); found != known_.end()) {
    return found->second;
  }
  if (depth > limits::kNesting) {
    throw Error(absl::StrCat("shapes nest more than ", limits::kNesting, " deep"));
  }
  Shape shape = decode(message, depth);
  known_.emplace(message.encoded(), shape);
  return shape;
}

Shape ShapeReader::decode(Message message, int depth) {
  const int64_t number = message.integer(ShapeProto::kElementType);
  const std::optional<ElementType> type = known_type(number);
  if (type == ElementType::kToken) return Shape::token();
  if (type == ElementType::kOpaque) return Shape::opaque();
  if (type == ElementType::kTuple || type == ElementType::kBuffer) {
    std::vector<Shape> elements;
    for (const Message element : message.messages(ShapeProto::kTupleShapes)) {
      elements.push_back(read(element, depth + 1));
    }
    if (type == ElementType::kTuple) return Shape::tuple(std::move(elements));
    if (elements.size() != 1) throw Error("a buffer's shape must hold exactly one array");
    return Shape::buffer(elements.front());
  }

  Ints dimensions = message.integers(ShapeProto::kDimensions);
  const Ints is_dynamic = message.integers(ShapeProto::kIsDynamic);
  if (!is_dynamic.empty() && is_dynamic.size() != dimensions.size()) {
    throw Error("a shape does not say of each dimension whether it is dynamic");
  }
  uint64_t dynamic = 0;
  for (size_t d = 0; d < is_dynamic.size(); ++d) {
    if (is_dynamic[d] != 0) dynamic |= uint64_t{1} << d % limits::kRank;
  }
  Layout layout = decode_layout(message.message(ShapeProto::kLayout), depth);
  if (layout.minor_to_major.empty()) {
    layout.minor_to_major = Layout::row_major(dimensions.size()).minor_to_major;
  }
  Shape array = Shape::array(type.value_or(ElementType::kU8), std::move(dimensions),
                             std::move(layout), dynamic);
  return type ? array : Shape::unrecognized(type_name(number), array);
}

Layout ShapeReader::decode_layout(Message message, int depth) {
  Layout layout{.minor_to_major = message.integers(LayoutProto::kMinorToMajor)};
  for (const Message tile : message.messages(LayoutProto::kTiles)) {
    Ints& sizes = layout.tiles.emplace_back(tile.integers(LayoutProto::kTileDimensions));
    std::ranges::replace(sizes, LayoutProto::kCombinedDimension, Layout::kCombinedDimension);
  }
  if (const int64_t padding = message.integer(LayoutProto::kTailPadding)) {
    layout.tail_padding_elements = padding;
  }
  layout.element_bits = message.integer(LayoutProto::kElementBits);
  layout.memory_space = message.integer(LayoutProto::kMemorySpace);
  if (const int64_t type = message.integer(LayoutProto::kIndexType)) {
    layout.index_types += "#(" + type_name(type) + ")";
  }
  if (const int64_t type = message.integer(LayoutProto::kPointerType)) {
    layout.index_types += "*(" + type_name(type) + ")";
  }

  std::string& notes = layout.trailing_annotations;
  for (const Message split : message.messages(LayoutProto::kSplitConfigs)) {
    absl::StrAppendFormat(&notes, "%s(%d:%s)", notes.empty() ? "SC" : "",
                          split.integer(LayoutProto::kSplitDimension),
                          absl::StrJoin(split.integers(LayoutProto::kSplitIndices), ","));
  }
  if (message.has(LayoutProto::kPhysicalShape)) {
    notes += "P(" + read(message.message(LayoutProto::kPhysicalShape), depth + 1).text() + ")";
  }
  if (const int64_t bytes = message.integer(LayoutProto::kMetadataPrefixBytes); bytes > 0) {
    absl::StrAppend(&notes, "M(", bytes, ")");
  }
  return layout;
}

Signature ShapeReader::read_signature(Message message) {
  Signature signature{.result = read(message.message(ProgramShapeProto::kResult))};
  for (const Message parameter : message.messages(ProgramShapeProto::kParameters)) {
    signature.parameters.push_back(read(parameter));
  }
  return signature;
}

const std::string& ShapeWriter::encode(const Shape& shape) {
  if (const auto found = known_.find(shape); found != known_.end()) return found->second;
  MessageWriter out;
  out.set(ShapeProto::kElementType,
          shape.is_unrecognized() ? type_number(shape.type_name()) : proto_number(shape.type()));
  for (const Shape& element : shape.elements()) out.add(ShapeProto::kTupleShapes, encode(element));
  if (shape.is_buffer()) out.add(ShapeProto::kTupleShapes, encode(shape.buffer_contents()));
  if (const Shape& array = shape.is_unrecognized() ? shape.storage() : shape; array.is_array()) {
    Ints is_dynamic;
    for (int64_t d = 0; d < array.rank(); ++d) {
      is_dynamic.push_back(array.is_dynamic(d) || array.dimension(d) == Shape::kUnbounded ? 1 : 0);
    }
    out.set_integers(ShapeProto::kDimensions, array.dimensions())
        .add(ShapeProto::kLayout, encode_layout(array.layout()))
        .set_integers(ShapeProto::kIsDynamic, is_dynamic);
  }
  return known_.emplace(shape, out.take()).first->second;
}

MessageWriter ShapeWriter::encode_layout(const Layout& layout) {
  if (!layout.unknown_annotations.empty()) {
    throw NoProtoForm("the layout annotation", layout.unknown_annotations);
  }
  MessageWriter out;
  out.set_integers(LayoutProto::kMinorToMajor, layout.minor_to_major);
  for (Ints tile : layout.tiles) {
    std::ranges::replace(tile, Layout::kCombinedDimension, LayoutProto::kCombinedDimension);
    out.add(LayoutProto::kTiles, MessageWriter().set_integers(LayoutProto::kTileDimensions, tile));
  }
  out.set(LayoutProto::kElementBits, layout.element_bits)
      .set(LayoutProto::kMemorySpace, layout.memory_space)
      .set(LayoutProto::kTailPadding, layout.tail_padding_elements);

  // The layout keeps the rare annotations as text.
  const std::string notes = layout.index_types + layout.trailing_annotations;
  Cursor cursor(notes);
  std::string_view letter;
  while (!cursor.at_end()) {
    if (cursor.peek() != '(')
      letter = cursor.eat('#') ? "#" : cursor.eat('*') ? "*" : cursor.word();
    cursor.expect('(');
    if (letter == "#" || letter == "*") {
      out.set(letter == "#" ? LayoutProto::kIndexType : LayoutProto::kPointerType,
              type_number(cursor.word()));
    } else if (letter == "P") {
      out.add(LayoutProto::kPhysicalShape, encode(parse_shape(cursor)));
    } else if (letter == "M") {
      out.set(LayoutProto::kMetadataPrefixBytes, cursor.integer());
    } else {
      MessageWriter split;
      split.set(LayoutProto::kSplitDimension, cursor.integer());
      split.set_integers(LayoutProto::kSplitIndices, cursor.integer_list(':', ')'));
      out.add(LayoutProto::kSplitConfigs, split);
      continue;
    }
    cursor.expect(')');
  }
  return out;
}

std::string ShapeWriter::encode(const Signature& signature,
                                std::span<const std::string> parameter_names) {
  MessageWriter out;
  for (const Shape& shape : signature.parameters) {
    out.add(ProgramShapeProto::kParameters, encode(shape));
  }
  out.add(ProgramShapeProto::kResult, encode(signature.result));
  for (const std::string& name : parameter_names) out.add(ProgramShapeProto::kParameterNames, name);
  return out.take();
}

}  // namespace hlod::proto
