// Collects edits to a document in the style of its lines, and keeps the comments that they touch.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/document/document.h"

namespace hlod {

class LineEditor {
 public:
  explicit LineEditor(const Document& document);

  const std::string& newline() const { return newline_; }
  std::vector<TextEdit>& edits() { return edits_; }

  void insert(size_t at, std::string text) { edits_.push_back({{at, at}, std::move(text)}); }
  // Only the part that differs.
  void replace(Span span, std::string_view printed);
  // Leaves the `comments` within it, a line for each. Without any, its line goes too if it is bare.
  void erase(Span span, const std::vector<Span>& comments);
  std::string indentation(size_t offset) const;
  // None if code follows on the same line.
  std::optional<size_t> next_line_after(size_t offset) const;
  size_t start_of_comments_above(size_t offset) const;

 private:
  const Document& document_;
  std::string newline_;
  std::vector<TextEdit> edits_;
};

}  // namespace hlod
