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
#include <vector>

namespace hlod {

bool starts_segment(std::string_view text);

struct Segmentation {
  struct Piece {
    uint32_t bytes = 0, line_ends = 0;
  };
  std::vector<Piece> pieces;
  // Whether a segment could start right after the text.
  bool is_closed = true;
};
Segmentation cut_segments(std::string_view text);

}  // namespace hlod
