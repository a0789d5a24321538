// Strings, JSON objects and dictionaries as HLO text holds them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace hlod {

// Between a string's value and its quoted form with C escapes. What has no quotes stays as it is.
std::string unquote(std::string_view quoted);
std::string quote(std::string_view value);

// The length of the quoted string that starts `text`, or npos if it is never closed.
size_t quoted_length(std::string_view text);

// The length of the object that starts `text`, or npos. Only strings hide a brace: unlike HLO, a
// configuration has no comments, and its other brackets need not match.
size_t json_length(std::string_view text);

// Calls `visit` with each key and value, as written, of `{key=value key=value}`, which is as the
// parser left it: one space or comma stands between fields, and there are no comments.
template <typename Visit>
void for_each_field(std::string_view rest, Visit visit) {
  for (size_t equals = 0; (equals = rest.find('=')) != std::string_view::npos;) {
    const std::string_view key = rest.substr(1, equals - 1);
    rest.remove_prefix(equals + 1);
    const size_t length = rest.starts_with('"')   ? quoted_length(rest)
                          : rest.starts_with('{') ? json_length(rest)
                                                  : rest.find_first_of(" ,}");
    visit(key, rest.substr(0, length));
    rest.remove_prefix(std::min(length, rest.size()));
  }
}

}  // namespace hlod
