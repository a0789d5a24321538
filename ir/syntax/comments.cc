#include "ir/syntax/comments.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "ir/core/quoting.h"
#include "ir/syntax/cursor.h"

namespace hlod {
namespace {

// Enough of a lexer to tell where comments may stand.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : text_(text) {
    for (Cursor cursor(text); !cursor.at_end(); cursor.seek(spans_.back().end)) {
      spans_.push_back({cursor.offset(), cursor.offset() + length_at(cursor.offset())});
    }
  }

  size_t size() const { return spans_.size(); }
  std::string_view operator[](size_t i) const { return text_of(spans_[i]); }
  // The white space and comments ahead of token i, or after the last.
  Span gap(size_t i) const {
    return {i == 0 ? 0 : spans_[i - 1].end, i == size() ? text_.size() : spans_[i].begin};
  }
  std::string_view text_of(Span span) const {
    return text_.substr(span.begin, span.end - span.begin);
  }

 private:
  size_t length_at(size_t at) const {
    const std::string_view rest = text_.substr(at);
    if (rest[0] == '%' || is_name_part(rest[0])) return find_name_end(rest, 1);
    const size_t length = rest[0] == '"'            ? quoted_length(rest)
                          : rest.starts_with("{\"") ? json_length(rest)
                                                    : 1;
    return std::min(length, rest.size());
  }

  std::string_view text_;
  std::vector<Span> spans_;
};

bool is_printers_comment(std::string_view comment) {
  if (!comment.starts_with("/*i")) return false;
  comment.remove_prefix(comment.starts_with("/*index=") ? 7 : 3);
  return comment.find('=') != std::string_view::npos &&
         comment.find_first_not_of("0123456789=") == comment.size() - 2;
}

void append_comments_in(const Tokens& tokens, Span gap, std::vector<Span>& comments) {
  const std::string_view text = tokens.text_of(gap);
  for (size_t at = 0, end = 0; (at = text.find('/', end)) != std::string_view::npos;) {
    end = text[at + 1] == '/' ? find_line_end(text, at) : text.find("*/", at + 2) + 2;
    if (is_printers_comment(text.substr(at, end - at))) continue;
    comments.push_back({gap.begin + at, gap.begin + end});
  }
}

// For each old token, the new one that it is matched with in a longest common subsequence. Where
// too much differs to search, only the common ends are matched.
std::vector<std::optional<size_t>> match_tokens(const Tokens& old, const Tokens& fresh) {
  constexpr size_t kMostCells = size_t{1} << 22;
  std::vector<std::optional<size_t>> matches(old.size());
  size_t head = 0, old_end = old.size(), new_end = fresh.size();
  for (; head < old_end && head < new_end && old[head] == fresh[head]; ++head) matches[head] = head;
  while (head < old_end && head < new_end && old[old_end - 1] == fresh[new_end - 1]) {
    matches[--old_end] = --new_end;
  }
  const size_t rows = old_end - head, columns = new_end - head;
  if ((rows + 1) * (columns + 1) > kMostCells) return matches;
  std::vector<uint32_t> lengths((rows + 1) * (columns + 1));
  const auto longest = [&](size_t i, size_t j) -> uint32_t& {
    return lengths[i * (columns + 1) + j];
  };
  // A comma counts double, so that a comment keeps its place in a list whose items change.
  const auto with_match = [&](size_t i, size_t j) -> uint32_t {
    if (old[head + i] != fresh[head + j]) return 0;
    return longest(i + 1, j + 1) + (old[head + i] == "," ? 2 : 1);
  };
  for (size_t i = rows; i-- > 0;) {
    for (size_t j = columns; j-- > 0;) {
      longest(i, j) = std::max({with_match(i, j), longest(i + 1, j), longest(i, j + 1)});
    }
  }
  for (size_t i = 0, j = 0; i < rows && j < columns && longest(i, j) > 0;) {
    if (longest(i, j) == with_match(i, j)) {
      matches[head + i++] = head + j++;
    } else {
      ++(longest(i, j) == longest(i + 1, j) ? i : j);
    }
  }
  return matches;
}

// Not within the likes of `f32[4]{0}` or `b0f_0io->b0f`.
bool may_hold_comment(const Tokens& tokens, size_t gap) {
  if (gap == 0 || gap == tokens.size() || !tokens.text_of(tokens.gap(gap)).empty()) return true;
  const std::string_view before = tokens[gap - 1], after = tokens[gap];
  return before == "(" || before == "," || after == ")" || after == ",";
}

}  // namespace

std::vector<Span> find_comments(std::string_view text) {
  std::vector<Span> comments;
  if (text.find("//") == std::string_view::npos && text.find("/*") == std::string_view::npos) {
    return comments;
  }
  const Tokens tokens(text);
  for (size_t i = 0; i <= tokens.size(); ++i) append_comments_in(tokens, tokens.gap(i), comments);
  return comments;
}

std::string with_comments_of(std::string_view old, std::string_view printed) {
  if (find_comments(old).empty()) return std::string(printed);
  const Tokens from(old), to(printed);
  std::vector<std::optional<size_t>> matches = match_tokens(from, to);
  matches.emplace_back();  // For the gap after the last token.
  std::vector<std::string> kept_gaps(to.size() + 1);
  size_t place = 0;  // Just after the last token that has a match.
  for (size_t i = 0; i <= from.size(); ++i) {
    const std::optional<size_t>& match = matches[i];
    const std::string_view gap = from.text_of(from.gap(i));
    const bool has_line_end = find_line_end(gap, 0) < gap.size();
    const bool is_replaced = i > 0 && i < from.size() && matches[i - 1] && matches[i + 1] > place;
    if (!find_comments(gap).empty() || ((match || is_replaced) && has_line_end)) {
      size_t at = match.value_or(place);
      while (!may_hold_comment(to, at)) ++at;
      kept_gaps[at] += gap;
    }
    if (match) place = *match + 1;
  }
  std::string text;
  for (size_t i = 0; i <= to.size(); ++i) {
    text += kept_gaps[i].empty() ? to.text_of(to.gap(i)) : kept_gaps[i];
    if (i < to.size()) text += to[i];
  }
  return text;
}

}  // namespace hlod
