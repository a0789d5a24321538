// Reads tokens straight from text. HLO's tokens depend on context (`1_1x0_2`, `b01f_01io->b01f`),
// so parsers ask for what they expect and there is no token stream.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "ir/core/diagnostic.h"
#include "ir/core/quoting.h"
#include "ir/core/shape.h"
#include "ir/syntax/characters.h"
#include "support/error.h"

namespace hlod {

class SyntaxError : public Error {
 public:
  SyntaxError(Span span, const std::string& message) : Error(message), span(span) {}
  Span span;  // In the cursor's text.
};

// Text that is well formed, but uses a word that hlod does not know. A newer XLA may have written
// it.
class UnknownWord : public SyntaxError {
 public:
  UnknownWord(Span span, const std::string& message, std::optional<std::string> suggestion)
      : SyntaxError(span, message), suggestion(std::move(suggestion)) {}
  std::optional<std::string> suggestion;
};

// Every reader first skips white space and comments. Those that expect something throw
// SyntaxError if it is not there.
class Cursor {
 public:
  explicit Cursor(std::string_view text, size_t offset = 0) : text_(text), offset_(offset) {}

  std::string_view text() const { return text_; }
  // Just past what was last read. Looking ahead may move it over white space and comments.
  size_t offset() const { return offset_; }
  void seek(size_t offset) { offset_ = offset; }
  // Where the next token starts.
  size_t token_start() {
    if (peek_raw() == ' ') ++offset_;
    // Signed, so that the first byte of a byte-order mark counts as below a space.
    const auto c = static_cast<signed char>(offset_ < text_.size() ? text_[offset_] : 'x');
    if (c <= ' ' || c == '/') skip_trivia();
    return offset_;
  }
  // The text from `begin` to here, less trailing white space.
  std::string_view since(size_t begin) const {
    size_t end = std::max(begin, offset_);
    while (end > begin && is_space(text_[end - 1])) --end;
    return text_.substr(begin, end - begin);
  }

  bool at_end() { return token_start() == text_.size(); }
  char peek() { return at_end() ? '\0' : text_[offset_]; }
  // The next character, even if it is a space.
  char peek_raw() const { return offset_ < text_.size() ? text_[offset_] : '\0'; }

  bool eat(char c) {
    if (peek() != c) return false;
    ++offset_;
    return true;
  }
  bool eat(std::string_view symbol);     // Such as "->".
  bool eat_word(std::string_view word);  // Not if the word goes on.
  void expect(char c) {
    if (!eat(c)) fail_expected(std::string{'\'', c, '\''});
  }
  void expect(std::string_view symbol);

  // A letter or `_`, then those, digits, `.` and `-`. Empty if there is none.
  std::string_view word() {
    if (!is_name_start(peek())) return {};
    const size_t begin = std::exchange(offset_, find_name_end(text_, offset_));
    return {text_.data() + begin, offset_ - begin};
  }
  std::string_view expect_word(std::string_view what);
  // A word with an optional `%`, which is left out.
  std::string_view name(std::string_view what);
  int64_t integer();
  // `{1,2}`, or between other brackets.
  Ints integer_list(char open = '{', char close = '}');
  // A quoted string as written, with its quotes and escapes.
  std::string_view quoted();
  // The value of a string in single or double quotes, as the axes of a mesh are.
  std::string string_value();
  // From an opening bracket to its match, over strings and comments, as written.
  std::string_view bracketed();
  // An attribute's value that we do not interpret: up to a comma, a closing bracket or white space
  // outside brackets and strings. Braces after a space belong to it, as in `mesh[...] {...}`.
  std::string_view raw_value();

  // Reads `open item, item... close`.
  template <typename ReadItem>
  void list(char open, char close, ReadItem read_item) {
    expect(open);
    if (eat(close)) return;
    do {
      read_item();
    } while (eat(','));
    if (!eat(close)) fail_expected(std::string("',' or '") + close + "'");
  }

  [[noreturn]] void fail(const std::string& message);                      // At the next token.
  [[noreturn]] void fail(size_t begin, const std::string& message) const;  // From there to here.
  [[noreturn]] void fail_expected(std::string_view what);  // "expected <what>, found <token>"

 private:
  void skip_trivia();

  std::string_view text_;
  size_t offset_;
};

}  // namespace hlod
