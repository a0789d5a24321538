#include "daemon/lsp/tokens.h"

#include <algorithm>

#include "ir/syntax/cursor.h"

namespace hlod {
namespace {

Token up_to(Token::Kind kind, std::string_view text, size_t end_mark, size_t mark_size) {
  if (end_mark >= text.size()) return {kind, text, true};
  return {kind, text.substr(0, end_mark + mark_size)};
}

size_t closing_quote(std::string_view text) {
  size_t at = 1;
  while (at < text.size() && text[at] != text.front()) at += text[at] == '\\' ? 2 : 1;
  return at;
}

Token first_token(std::string_view text) {
  const char c = text.front();
  if (c == '"' || c == '\'') return up_to(Token::kString, text, closing_quote(text), 1);
  if (text.starts_with("/*")) return up_to(Token::kComment, text, text.find("*/", 2), 2);
  if (text.starts_with("//")) return up_to(Token::kComment, text, text.find_first_of("\r\n"), 0);
  if (c != '%' && !is_name_part(c)) return {Token::kPunctuation, text.substr(0, 1)};
  const auto end = std::find_if_not(text.begin() + 1, text.end(), is_name_part);
  return {c == '%' ? Token::kName : Token::kWord, {text.begin(), end}};
}

}  // namespace

std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  while (!text.empty()) {
    text.remove_prefix(is_space(text.front()) ? 1
                                              : tokens.emplace_back(first_token(text)).text.size());
  }
  return tokens;
}

}  // namespace hlod
