#include "support/check.h"

#include <cstdio>
#include <cstdlib>

namespace hlod {

void assertion_failed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "hlod: %s:%d: assertion failed: %s\n", file, line, condition);
  std::abort();
}

}  // namespace hlod
