// Cuts text into segments, the units of reparsing.
//
// A segment runs from one line that plainly starts a statement to the next. That is decided by the
// line alone, and the parser never looks past its segment, so an edit can only change the meaning
// of the segments that it touches. Only a block comment or a computation written in braces after
// an attribute holds such lines together. Statements that are laid out in unusual ways just share
// a segment.
#pragma once

#include <cstdint>
#include <string_view>

#include "ir/syntax/characters.h"

namespace hlod {

bool starts_segment(std::string_view text);

class Segmenter {
 public:
  struct Piece {
    uint32_t bytes = 0, line_ends = 0;
  };

  explicit Segmenter(std::string_view text) : text_(text) {}

  bool at_end() const { return at_ == text_.size(); }
  Piece next();  // Unless at the end.
  // At the end: whether a segment could start right after the text.
  bool is_closed() const { return text_.empty() || (is_line_end(text_.back()) && may_cut()); }

 private:
  enum Mode : uint8_t { kCode, kString, kLineComment, kBlockComment };

  bool scan_plain_segment();
  void scan_any_segment();
  bool end_line(char c);
  void step(char c);
  bool eat(char c);
  bool may_cut() const { return mode_ != kBlockComment && body_depth_ == 0; }
  bool opens_body(size_t brace) const;

  std::string_view text_;
  size_t at_ = 0, piece_begin_ = 0;
  uint32_t line_ends_ = 0;
  Mode mode_ = kCode;
  size_t body_depth_ = 0;
};

}  // namespace hlod
