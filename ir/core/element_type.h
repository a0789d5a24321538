#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace hlod {

enum class ElementType : uint8_t {
  kUnknown,  // Of an instruction whose shape could not be parsed or inferred.
#define HLOD_ELEMENT_TYPE(id, ...) id,
#include "ir/core/element_types.def"
  kUnrecognized,  // Of an array whose type is newer than hlod. Its shape keeps the name.
};

struct ElementTypeInfo {
  enum Kind : uint8_t { kNoArray, kPred, kSigned, kUnsigned, kFloat, kComplex };

  const char* name;
  Kind kind;
  uint8_t bits, proto_number;
};

inline constexpr ElementTypeInfo kElementTypes[] = {
    {"?", ElementTypeInfo::kNoArray, 0, 0},
#define HLOD_ELEMENT_TYPE(id, name, kind, bits, number) {name, ElementTypeInfo::kind, bits, number},
#include "ir/core/element_types.def"
    {"unrecognized", ElementTypeInfo::kNoArray, 0, 0},
};

inline const ElementTypeInfo& info(ElementType type) {
  return kElementTypes[static_cast<size_t>(type)];
}

inline std::string_view name_of(ElementType type) { return info(type).name; }
std::optional<ElementType> element_type_named(std::string_view name);

// In XLA's PrimitiveType.
inline int proto_number(ElementType type) { return info(type).proto_number; }
std::optional<ElementType> element_type_numbered(int number);

// Zero for the types that are not those of arrays. A pred takes 8.
inline int bit_width(ElementType type) { return info(type).bits; }
// What one element takes unless a layout packs it: a whole byte for the sub-byte types.
inline int byte_width(ElementType type) { return (bit_width(type) + 7) / 8; }

inline bool is_signed_integer(ElementType type) {
  return info(type).kind == ElementTypeInfo::kSigned;
}
inline bool is_unsigned_integer(ElementType type) {
  return info(type).kind == ElementTypeInfo::kUnsigned;
}
inline bool is_integer(ElementType type) {
  return is_signed_integer(type) || is_unsigned_integer(type);
}
inline bool is_float(ElementType type) { return info(type).kind == ElementTypeInfo::kFloat; }
inline bool is_complex(ElementType type) { return info(type).kind == ElementTypeInfo::kComplex; }
inline bool is_array_type(ElementType type) { return info(type).kind != ElementTypeInfo::kNoArray; }
// The type of each half of a complex number; any other type is its own.
inline ElementType component_type(ElementType type) {
  if (!is_complex(type)) return type;
  return type == ElementType::kC64 ? ElementType::kF32 : ElementType::kF64;
}

}  // namespace hlod
