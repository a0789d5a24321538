// Limits on clients, far above real use. docs/limits.md lists them for users.
#pragma once

#include <cstddef>

namespace hlod::limits {

inline constexpr size_t kHeaderBytes = 8192;
inline constexpr size_t kMessageBytes = size_t{1} << 30;
inline constexpr size_t kJsonNesting = 128;
// A value takes twenty times its text in memory, so the size of a message alone is no bound.
inline constexpr size_t kJsonValues = size_t{1} << 22;
inline constexpr size_t kQueuedRequests = 10'000;
inline constexpr size_t kUnreadBytes = size_t{1} << 28;

}  // namespace hlod::limits
