// Strings and JSON objects as HLO text holds them.
#pragma once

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

}  // namespace hlod
