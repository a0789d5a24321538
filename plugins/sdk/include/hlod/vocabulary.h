// Opcodes, element types and attribute keys. The numbers are the plugin's own: hlod learns them
// from the names, which follow the order of each enum, when it loads the plugin.
// The tables are those that hlod itself is built from.
#pragma once

#include "hlod/abi_types.h"

namespace hlod::sdk {

enum class Opcode : hlod_word {
  kOther = HLOD_OTHER,
#define HLOD_OPCODE(id, ...) id,
#include "hlod/opcodes.def"
};

enum class ElementType : hlod_word {
  kOther = HLOD_OTHER,
#define HLOD_ELEMENT_TYPE(id, ...) id,
#include "hlod/element_types.def"
};

enum class Attr : hlod_word {
  kOther = HLOD_OTHER,
#define HLOD_ATTRIBUTE(id, ...) id,
#include "hlod/attributes.def"
};

// clang-format off
inline constexpr const char* kOpcodeNames =
#define HLOD_OPCODE(id, name, ...) name " "
#include "hlod/opcodes.def"
    ;
inline constexpr const char* kElementTypeNames =
#define HLOD_ELEMENT_TYPE(id, name, ...) name " "
#include "hlod/element_types.def"
    ;
inline constexpr const char* kAttributeNames =
#define HLOD_ATTRIBUTE(id, name, ...) name " "
#include "hlod/attributes.def"
    ;
// clang-format on

namespace detail::tables {

#define HLOD_TRAIT(id, bit) inline constexpr int id = (bit);
#include "hlod/opcodes.def"

inline constexpr int kTraits[] = {
#define HLOD_OPCODE(id, name, operands, traits, ...) traits,
#include "hlod/opcodes.def"
};

enum Kind { kNoArray, kPred, kSigned, kUnsigned, kFloat, kComplex };
inline constexpr Kind kKinds[] = {
#define HLOD_ELEMENT_TYPE(id, name, kind, ...) kind,
#include "hlod/element_types.def"
};

constexpr bool has_kind(ElementType type, Kind kind) {
  return type != ElementType::kOther && kKinds[static_cast<hlod_word>(type)] == kind;
}

}  // namespace detail::tables

// The opcodes are numbered from zero.
inline constexpr hlod_word kOpcodeCount = sizeof(detail::tables::kTraits) / sizeof(int);

constexpr bool is_elementwise(Opcode opcode) {
  return opcode != Opcode::kOther && (detail::tables::kTraits[static_cast<hlod_word>(opcode)] &
                                      detail::tables::kElementwise) != 0;
}

constexpr bool is_signed_integer(ElementType type) {
  return detail::tables::has_kind(type, detail::tables::kSigned);
}
constexpr bool is_unsigned_integer(ElementType type) {
  return detail::tables::has_kind(type, detail::tables::kUnsigned);
}
constexpr bool is_integer(ElementType type) {
  return is_signed_integer(type) || is_unsigned_integer(type);
}
constexpr bool is_float(ElementType type) {
  return detail::tables::has_kind(type, detail::tables::kFloat);
}
constexpr bool is_complex(ElementType type) {
  return detail::tables::has_kind(type, detail::tables::kComplex);
}

}  // namespace hlod::sdk
