#pragma once

#include <cstddef>
#include <string>

namespace hlod {

// What comes ahead of item `index` in the lists where XLA numbers every fifth.
inline void append_list_separator(std::string& out, size_t index) {
  if (index == 0) return;
  out += ", ";
  if (index % 5 == 0) out.append("/*index=").append(std::to_string(index)).append("*/");
}

}  // namespace hlod
