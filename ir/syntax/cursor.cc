#include "ir/syntax/cursor.h"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <charconv>

#include "ir/core/limits.h"

namespace hlod {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// What is wrong wherever it stands, and hard to see.
constexpr std::pair<std::string_view, std::string_view> kInvisibleFaults[] = {
    {"/*", "this comment is never closed"},
    {"\x1B[", "this is a terminal's colour code; save the text without colours"},
    {"\xC2\xA0", "this is a no-break space, as web pages have; put a plain space in its place"},
};

char closing_bracket(char c) { return c == '(' ? ')' : c == '[' ? ']' : c == '{' ? '}' : '\0'; }
bool is_closing_bracket(char c) { return c == ')' || c == ']' || c == '}'; }
bool is_printable(char c) { return c >= ' ' && c <= '~'; }

// A word, a number, or one character with its UTF-8 continuation bytes.
size_t token_end(std::string_view text, size_t at) {
  if (at == text.size()) return at;
  if (text[at] == '%' || is_name_part(text[at])) return find_name_end(text, at + 1);
  do {
    ++at;
  } while (at < text.size() && (text[at] & 0xC0) == 0x80);
  return at;
}

}  // namespace

void Cursor::skip_trivia() {
  while (offset_ < text_.size()) {
    const char c = text_[offset_];
    if (is_space(c)) {
      ++offset_;
      continue;
    }
    if (c != '/' && c != kByteOrderMark[0]) return;
    const std::string_view rest = text_.substr(offset_);
    if (rest.starts_with("//")) {
      offset_ = find_line_end(text_, offset_);
    } else if (rest.starts_with("/*")) {
      const size_t close = rest.find("*/", 2);
      if (close == std::string_view::npos) return;
      offset_ += close + 2;
    } else if (rest.starts_with(kByteOrderMark)) {
      offset_ += kByteOrderMark.size();
    } else {
      return;
    }
  }
}

bool Cursor::eat(std::string_view symbol) {
  if (!text_.substr(token_start()).starts_with(symbol)) return false;
  offset_ += symbol.size();
  return true;
}

bool Cursor::eat_word(std::string_view word) {
  const size_t end = token_start() + word.size();
  if (end < text_.size() && is_name_part(text_[end])) return false;
  return eat(word);
}

void Cursor::expect(std::string_view symbol) {
  if (!eat(symbol)) fail_expected("'" + std::string(symbol) + "'");
}

std::string_view Cursor::expect_word(std::string_view what) {
  const std::string_view found = word();
  if (found.empty()) fail_expected(what);
  return found;
}

std::string_view Cursor::name(std::string_view what) {
  if (peek() == '%' && offset_ + 1 < text_.size() && is_name_start(text_[offset_ + 1])) ++offset_;
  return expect_word(what);
}

int64_t Cursor::integer() {
  const char* begin = text_.data() + token_start();
  int64_t value = 0;
  const auto [end, error] = std::from_chars(begin, text_.data() + text_.size(), value);
  if (error == std::errc::result_out_of_range) fail("this integer does not fit in 64 bits");
  if (error != std::errc()) fail_expected("an integer");
  offset_ += end - begin;
  return value;
}

Ints Cursor::integer_list(char open, char close) {
  Ints values;
  list(open, close, [&] { values.push_back(integer()); });
  return values;
}

std::string_view Cursor::quoted() {
  if (peek() != '"') fail_expected("a string");
  const size_t begin = offset_;
  const size_t length = quoted_length(text_.substr(begin));
  if (length == std::string_view::npos) fail("this string is never closed");
  offset_ += length;
  return text_.substr(begin, length);
}

std::string Cursor::string_value() {
  if (peek() != '\'') return unquote(quoted());
  const size_t length = quoted_length(text_.substr(offset_));
  if (length == std::string_view::npos) fail("this string is never closed");
  offset_ += length;
  return std::string(text_.substr(offset_ - length + 1, length - 2));
}

std::string_view Cursor::bracketed() {
  if (closing_bracket(peek()) == '\0') fail_expected("an opening bracket");
  const size_t begin = offset_;
  std::string awaited;
  do {
    if (at_end()) throw SyntaxError({begin, begin + 1}, "this bracket is never closed");
    const char c = text_[offset_];
    if (c == '"') {
      quoted();
      continue;
    }
    if (const char close = closing_bracket(c)) {
      if (awaited.size() == limits::kNesting) {
        fail("brackets nest more than " + std::to_string(limits::kNesting) + " deep");
      }
      awaited += close;
    } else if (is_closing_bracket(c)) {
      if (c != awaited.back()) fail_expected(std::string{'\'', awaited.back(), '\''});
      awaited.pop_back();
    }
    ++offset_;
  } while (!awaited.empty());
  return text_.substr(begin, offset_ - begin);
}

std::string_view Cursor::raw_value() {
  const size_t begin = token_start();
  for (char c = peek_raw(); c != '\0' && c != ',' && !is_space(c) && !is_closing_bracket(c);
       c = peek_raw()) {
    const std::string_view two = text_.substr(offset_, 2);
    if (two == "//" || two == "/*") break;
    if (c == '"') {
      quoted();
    } else if (closing_bracket(c) != '\0') {
      bracketed();
    } else {
      ++offset_;
    }
    if (text_.substr(offset_, 2) == " {") ++offset_;
  }
  if (offset_ == begin) fail_expected("a value");
  return text_.substr(begin, offset_ - begin);
}

void Cursor::fail(const std::string& message) {
  // With nothing left, the place that helps is where the text broke off.
  const size_t begin = at_end() ? since(0).size() : offset_;
  throw SyntaxError({begin, at_end() ? begin : token_end(text_, begin)}, message);
}

void Cursor::fail(size_t begin, const std::string& message) const {
  throw SyntaxError({begin, begin + since(begin).size()}, message);
}

void Cursor::fail_expected(std::string_view what) {
  constexpr size_t kLongestShown = 40;
  const std::string expected = "expected " + std::string(what);
  if (at_end()) fail(expected);
  for (const auto& [prefix, cause] : kInvisibleFaults) {
    if (text_.substr(offset_).starts_with(prefix)) fail(std::string(cause));
  }
  if (static_cast<unsigned char>(text_[offset_]) > 0x7F) {
    fail(expected + "; text that is not ASCII may stand only in strings and comments");
  }
  const std::string token(
      text_.substr(offset_, std::min(token_end(text_, offset_) - offset_, kLongestShown)));
  fail(expected + ", found '" + (is_printable(token[0]) ? token : absl::CHexEscape(token)) + "'");
}

}  // namespace hlod
