#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

// An exception that escapes it is a find, as a crash is.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size);

namespace hlod::test {

inline void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::logic_error(otherwise);
}

}  // namespace hlod::test
