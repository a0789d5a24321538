// Opcodes. opcodes.def has a row for each.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "ir/core/attribute.h"

namespace hlod {

enum class Opcode : uint8_t {
#define HLOD_OPCODE(id, ...) id,
#include "ir/core/opcodes.def"
  kOpaque,       // An opcode that we do not know. Attr::kOpaqueOpcode has its name.
  kPlaceholder,  // A broken instruction: a name, perhaps a shape, and the operands that exist.
};
inline constexpr int kOpcodeCount = static_cast<int>(Opcode::kPlaceholder) + 1;

struct AttributeRule {
  // NOLINTNEXTLINE(google-explicit-constructor): a row lists an optional attribute by its key.
  constexpr AttributeRule(Attr key, bool required = false) : key(key), required(required) {}

  Attr key;
  bool required;
};

struct OpcodeInfo {
  static constexpr int kVariadic = -1;
  enum Trait : uint8_t {
#define HLOD_TRAIT(id, bit) id = (bit),
#include "ir/core/opcodes.def"
  };

  std::string_view name;
  std::string_view operands;  // Their names, as in the row.
  int arity = kVariadic;
  uint8_t traits = 0;
  // Its own attributes in the order in which they print, those that name callees included.
  std::vector<AttributeRule> attributes;

  bool is(Trait trait) const { return (traits & trait) != 0; }
  bool has_attribute(Attr key) const;
};

const OpcodeInfo& info(Opcode opcode);
inline std::string_view name_of(Opcode opcode) { return info(opcode).name; }
inline bool continues_async(Opcode opcode) {
  return opcode == Opcode::kAsyncUpdate || opcode == Opcode::kAsyncDone;
}
// Never kOpaque or kPlaceholder.
std::optional<Opcode> opcode_named(std::string_view name);

}  // namespace hlod
