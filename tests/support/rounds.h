#pragma once

namespace hlod::test {

// How many of a property test's seeds or steps to try: fewer under a sanitizer, where each is slow.
constexpr int rounds(int all) {
#ifdef HLOD_SANITIZED
  return all / 4;
#else
  return all;
#endif
}

}  // namespace hlod::test
