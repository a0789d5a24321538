// ShapeProto and ProgramShapeProto.
#pragma once

#include <absl/container/node_hash_map.h>

#include <span>
#include <string>
#include <string_view>

#include "ir/core/module_header.h"
#include "ir/core/shape.h"
#include "ir/proto/wire.h"
#include "support/text_hash.h"

namespace hlod::proto {

// Shares the shapes that are encoded alike. The bytes must outlive it.
class ShapeReader {
 public:
  Shape read(Message message) { return read(message, 0); }
  Signature read_signature(Message message);

 private:
  Shape read(Message message, int depth);
  Shape decode(Message message, int depth);
  Layout decode_layout(Message message, int depth);

  TextMap<std::string_view, Shape> known_;
};

// Throws Error for a shape that has no protobuf form.
class ShapeWriter {
 public:
  const std::string& encode(const Shape& shape);
  std::string encode(const Signature& signature, std::span<const std::string> parameter_names);

 private:
  MessageWriter encode_layout(const Layout& layout);

  absl::node_hash_map<Shape, std::string> known_;
};

}  // namespace hlod::proto
