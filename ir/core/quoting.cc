#include "ir/core/quoting.h"

#include <absl/strings/escaping.h>

namespace hlod {

std::string unquote(std::string_view quoted) {
  if (quoted.size() < 2 || quoted.front() != '"') return std::string(quoted);
  const std::string escaped(quoted.substr(1, quoted.size() - 2));
  std::string value;
  return absl::CUnescape(escaped, &value) ? value : escaped;
}

std::string quote(std::string_view value) {
  return '"' + absl::CEscape({value.data(), value.size()}) + '"';
}

size_t quoted_length(std::string_view text) {
  for (size_t at = 0; (at = text.find(text.front(), at + 1)) != std::string_view::npos;) {
    const size_t backslashes = at - 1 - text.find_last_not_of('\\', at - 1);
    if (backslashes % 2 == 0) return at + 1;
  }
  return std::string_view::npos;
}

size_t json_length(std::string_view text) {
  if (!text.starts_with('{')) return std::string_view::npos;
  size_t depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      const size_t length = quoted_length(text.substr(i));
      if (length == std::string_view::npos) break;
      i += length - 1;
    } else if (text[i] == '{') {
      ++depth;
    } else if (text[i] == '}' && --depth == 0) {
      return i + 1;
    }
  }
  return std::string_view::npos;
}

}  // namespace hlod
