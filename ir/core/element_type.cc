#include "ir/core/element_type.h"

namespace hlod {

std::optional<ElementType> element_type_named(std::string_view name) {
  for (size_t i = 1; i <= static_cast<size_t>(ElementType::kOpaque); ++i) {
    if (kElementTypes[i].name == name) return static_cast<ElementType>(i);
  }
  return std::nullopt;
}

std::optional<ElementType> element_type_numbered(int number) {
  for (size_t i = 1; i < static_cast<size_t>(ElementType::kUnrecognized); ++i) {
    if (kElementTypes[i].proto_number == number) return static_cast<ElementType>(i);
  }
  return std::nullopt;
}

}  // namespace hlod
