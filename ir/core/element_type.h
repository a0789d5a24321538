#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace hlod {

// clang-format off
enum class ElementType : uint8_t {
  kUnknown,  // Of an instruction whose shape could not be parsed or inferred.
  kPred,
  kS1, kS2, kS4, kS8, kS16, kS32, kS64,
  kU1, kU2, kU4, kU8, kU16, kU32, kU64,
  kF4E2M1FN, kF8E3M4, kF8E4M3, kF8E4M3FN, kF8E4M3B11FNUZ, kF8E4M3FNUZ, kF8E5M2, kF8E5M2FNUZ,
  kF8E8M0FNU, kBF16, kF16, kF32, kF64,
  kC64, kC128,
  kToken, kOpaque, kTuple,
  kBuffer,  // `b(f32[8])`: mutable memory that custom calls pass around.
};
// clang-format on

std::string_view name_of(ElementType type);
std::optional<ElementType> element_type_named(std::string_view name);

// Zero for the types that are not those of arrays. A pred takes 8.
int bit_width(ElementType type);
// What one element takes unless a layout packs it: a whole byte for the sub-byte types.
inline int byte_width(ElementType type) { return (bit_width(type) + 7) / 8; }

inline bool is_signed_integer(ElementType type) {
  return type >= ElementType::kS1 && type <= ElementType::kS64;
}
inline bool is_unsigned_integer(ElementType type) {
  return type >= ElementType::kU1 && type <= ElementType::kU64;
}
inline bool is_integer(ElementType type) {
  return is_signed_integer(type) || is_unsigned_integer(type);
}
inline bool is_float(ElementType type) {
  return type >= ElementType::kF4E2M1FN && type <= ElementType::kF64;
}
inline bool is_complex(ElementType type) {
  return type == ElementType::kC64 || type == ElementType::kC128;
}
inline bool is_array_type(ElementType type) {
  return type >= ElementType::kPred && type <= ElementType::kC128;
}
// The type of each half of a complex number; any other type is its own.
inline ElementType component_type(ElementType type) {
  if (!is_complex(type)) return type;
  return type == ElementType::kC64 ? ElementType::kF32 : ElementType::kF64;
}

}  // namespace hlod
