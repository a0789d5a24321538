#include "ir/document/line_editor.h"

#include <algorithm>

#include "ir/syntax/comments.h"
#include "ir/syntax/cursor.h"

namespace hlod {

LineEditor::LineEditor(const Document& document) : document_(document) {
  const size_t first_line_size = document.line(0).size();
  newline_ = document.text({first_line_size, document.line_start(1)});
  if (newline_.empty()) newline_ = "\n";
}

void LineEditor::replace(Span span, std::string_view printed) {
  const std::string old = document_.text(span);
  const std::string text = with_comments_of(old, printed);
  if (old == text) return;
  const auto is_boundary = [](std::string_view s, size_t at) {
    return at == 0 || at == s.size() || s[at] == ' ' || s[at - 1] == ' ' || s[at - 1] == '(';
  };
  size_t head = std::ranges::mismatch(old, text).in1 - old.begin();
  while (!is_boundary(old, head) || !is_boundary(text, head)) --head;
  const size_t room = std::min(old.size(), text.size()) - head;
  size_t tail = 0;
  while (tail < room && old[old.size() - 1 - tail] == text[text.size() - 1 - tail]) ++tail;
  while (tail > 0 && old[old.size() - tail] != ',' && old[old.size() - tail] != ')') --tail;
  edits_.push_back(
      {{span.begin + head, span.end - tail}, text.substr(head, text.size() - head - tail)});
}

void LineEditor::erase(Span span, const std::vector<Span>& comments) {
  const LineColumn begin = document_.position_of(span.begin);
  const LineColumn end = document_.position_of(span.end);
  const bool ends_line = std::ranges::all_of(document_.line(end.line).substr(end.column), is_space);
  const std::string indent = indentation(span.begin);
  std::string left;
  for (const Span& comment : comments) {
    left += document_.text({span.begin + comment.begin, span.begin + comment.end});
    if (&comment != &comments.back() || !ends_line) left += newline_ + indent;
  }
  if (left.empty() && indent.size() == begin.column && ends_line) {
    span = {span.begin - begin.column, document_.line_start(end.line + 1)};
  }
  edits_.push_back({span, std::move(left)});
}

std::string LineEditor::indentation(size_t offset) const {
  const std::string_view line = document_.line(document_.position_of(offset).line);
  return std::string(line.substr(0, line.find_first_not_of(" \t")));
}

std::optional<size_t> LineEditor::next_line_after(size_t offset) const {
  const LineColumn position = document_.position_of(offset);
  const bool has_next = position.line + 1 < document_.line_count();
  if (!has_next || !Cursor(document_.line(position.line), position.column).at_end()) return {};
  return document_.line_start(position.line + 1);
}

size_t LineEditor::start_of_comments_above(size_t offset) const {
  const LineColumn position = document_.position_of(offset);
  if (indentation(offset).size() != position.column) return offset;
  size_t line = position.line;
  // The first line may be the separator between modules.
  while (line > 1 && document_.line(line - 1).starts_with("//")) --line;
  return document_.line_start(line);
}

}  // namespace hlod
