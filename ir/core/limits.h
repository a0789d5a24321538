// Limits on input, far above real use. docs/limits.md lists them for users.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/limits.h"

namespace hlod::limits {

inline constexpr int kRank = 64;
// Of tuple shapes, operands, literals, inline computations and brackets in attributes.
inline constexpr int kNesting = 128;
// Of computations that call each other, where something has to run or expand them.
inline constexpr int kCallDepth = 1000;
// Leaves room to multiply by the width of any element type in bytes.
inline constexpr int64_t kElements = int64_t{1} << 56;
// Subshapes of one tuple, at any depth.
inline constexpr uint32_t kTupleNodes = 1 << 22;
// Elements of an array constant that is written as one value, without braces. The value of a
// larger one is unknown.
inline constexpr int64_t kUnbracedConstant = int64_t{1} << 16;
// In one sharding or one set of replica groups.
inline constexpr int64_t kDevices = int64_t{1} << 20;
// Of a sharding in the short notation whose normal form lists them all. A larger one stays short.
inline constexpr int64_t kSpelledOutDevices = 4096;
inline constexpr size_t kDiagnostics = 1000;

}  // namespace hlod::limits
