#pragma once

#include <cstddef>

namespace hlod::limits {

// Far above real use. docs/limits.md lists it for users, with those of ir/core/limits.h.
inline constexpr size_t kFileBytes = size_t{1} << 31;

}  // namespace hlod::limits
