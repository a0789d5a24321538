// From the fields of an HloInstructionProto to attributes.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <string_view>

#include "ir/core/attribute.h"
#include "ir/core/opcode.h"
#include "ir/proto/shapes.h"
#include "ir/proto/values.h"
#include "ir/proto/wire.h"

namespace hlod::proto {

class AttributeReader {
 public:
  AttributeReader(ShapeReader& shapes, Payloads payloads) : shapes_(shapes), payloads_(payloads) {}

  // `fields` are all but those of an Instruction's other members. The
  // result has the attributes that XLA would print, and a kUnknown for each field that has no other
  // text. Throws Error if one that the opcode needs is not valid.
  Attributes read(Opcode opcode, Message fields, const Shape& first_operand);
  // Whether the result can depend on `first_operand`.
  static bool looks_at_operand(std::string_view opcode) {
    return opcode == "compare" || opcode.starts_with("collective-permute");
  }

 private:
  struct Source {
    Opcode opcode;
    AttributeRule rule;
    Message instruction, holder;  // The second is the innermost message that has the field.
    int number;
    const Shape& first_operand;
  };

  std::optional<Attribute> read(const Source& source);
  std::optional<Attribute> read_backend_config(const Source& source);
  std::optional<std::string> text_of(const Source& source);
  std::string message_text(const Source& source);

  ShapeReader& shapes_;
  Payloads payloads_;
  absl::flat_hash_map<int64_t, Attribute> configs_in_payloads_;
};

}  // namespace hlod::proto
