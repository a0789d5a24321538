// UTF-8, and the UTF-16 columns of LSP. A byte that is not UTF-8 counts as one character.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace hlod {

inline constexpr std::string_view kReplacementCharacter = "\xEF\xBF\xBD";

// The length of the character that `text` starts with, or zero if that is not UTF-8.
size_t utf8_length(std::string_view text);
bool is_utf8(std::string_view text);
// The start of the character that holds `offset`.
size_t character_start(std::string_view text, size_t offset);

// The whole characters that fit in `most_bytes`, and "..." if there were more.
std::string clipped(std::string_view text, size_t most_bytes);

// With `\x1b` and the like for each control character but tab and the line ends, so that text from
// a file or its name cannot drive a terminal.
std::string printable(std::string_view text);

size_t utf16_size(std::string_view text);
// The bytes of the whole characters that fit in `units` of UTF-16.
size_t utf16_prefix(std::string_view text, size_t units);

}  // namespace hlod
