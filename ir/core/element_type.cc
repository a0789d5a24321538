#include "ir/core/element_type.h"

#include <array>

namespace hlod {
namespace {

struct Row {
  std::string_view name;
  int bits;
};

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"?", 0}, {"pred", 8},
    {"s1", 1}, {"s2", 2}, {"s4", 4}, {"s8", 8}, {"s16", 16}, {"s32", 32}, {"s64", 64},
    {"u1", 1}, {"u2", 2}, {"u4", 4}, {"u8", 8}, {"u16", 16}, {"u32", 32}, {"u64", 64},
    {"f4e2m1fn", 4}, {"f8e3m4", 8}, {"f8e4m3", 8}, {"f8e4m3fn", 8}, {"f8e4m3b11fnuz", 8},
    {"f8e4m3fnuz", 8}, {"f8e5m2", 8}, {"f8e5m2fnuz", 8}, {"f8e8m0fnu", 8},
    {"bf16", 16}, {"f16", 16}, {"f32", 32}, {"f64", 64},
    {"c64", 64}, {"c128", 128},
    {"token", 0}, {"opaque", 0}, {"tuple", 0}, {"buffer", 0},
});
// clang-format on
static_assert(kRows.size() == static_cast<size_t>(ElementType::kBuffer) + 1);

}  // namespace

std::string_view name_of(ElementType type) { return kRows[static_cast<size_t>(type)].name; }

int bit_width(ElementType type) { return kRows[static_cast<size_t>(type)].bits; }

std::optional<ElementType> element_type_named(std::string_view name) {
  for (size_t i = 1; i <= static_cast<size_t>(ElementType::kOpaque); ++i) {
    if (kRows[i].name == name) return static_cast<ElementType>(i);
  }
  return std::nullopt;
}

}  // namespace hlod
