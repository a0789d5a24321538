// A rough reading of text that the parser has given up on, or that is still being typed.
#pragma once

#include <string_view>
#include <vector>

namespace hlod {

struct Token {
  enum Kind : uint8_t { kWord, kName, kPunctuation, kString, kComment };

  Kind kind = kPunctuation;
  std::string_view text;  // A kName has its `%`.
  bool is_open = false;   // A string or a comment that the text ends in.

  bool is(char c) const { return kind == kPunctuation && text.front() == c; }
};

std::vector<Token> tokens_of(std::string_view text);

}  // namespace hlod
