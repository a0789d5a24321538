// Assertions. They are on in the tests, the sanitizers and the fuzzers, and compiled out of
// packages.
#pragma once

namespace hlod {

#ifdef HLOD_ASSERTIONS
inline constexpr bool kAssertions = true;
#else
inline constexpr bool kAssertions = false;
#endif

[[noreturn, gnu::cold]] void assertion_failed(const char* condition, const char* file, int line);

}  // namespace hlod

// States an invariant of hlod itself. A fault in the input is an `Error`, never an assertion.
#define HLOD_DCHECK(...)                                          \
  do {                                                            \
    if (::hlod::kAssertions && !(__VA_ARGS__)) [[unlikely]] {     \
      ::hlod::assertion_failed(#__VA_ARGS__, __FILE__, __LINE__); \
    }                                                             \
  } while (false)
