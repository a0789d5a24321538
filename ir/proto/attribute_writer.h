// From attributes to the fields of an HloInstructionProto.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <utility>

#include "ir/core/module.h"
#include "ir/proto/shapes.h"
#include "ir/proto/wire.h"

namespace hlod::proto {

class AttributeWriter {
 public:
  explicit AttributeWriter(ShapeWriter& shapes) : shapes_(shapes) {}

  // Throws Error for an attribute whose protobuf form we do not know. The module must not change
  // while the writer lives.
  void write(MessageWriter& out, const Module& module, InstructionId id);

 private:
  std::string encode(const Module& module, InstructionId id);
  void write_value(MessageWriter& out, int number, const Attributes& attributes, Attr key);

  ShapeWriter& shapes_;
  // Most instructions share their list with many others.
  absl::flat_hash_map<std::pair<const Attribute*, Opcode>, std::string> encoded_;
};

}  // namespace hlod::proto
