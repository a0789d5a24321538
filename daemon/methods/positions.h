// LSP's positions, ranges, edits and diagnostics, to and from a file's offsets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "daemon/server/client.h"
#include "protocol/field.h"

namespace hlod {

// Make a new one after an edit.
class Positions {
 public:
  Positions(const HloFile& file, Encoding encoding) : file_(file), encoding_(encoding) {}

  // A column past the end of its line means that end.
  // A line past the last means the end of the text.
  size_t offset(Field position) const;

  LineColumn line_and_character(size_t offset) const;
  Json position(size_t offset) const;
  Json range(Span span) const;
  Json location(const std::string& uri, Span span) const;
  Json edits(const std::vector<TextEdit>& edits) const;
  Json diagnostic(const std::string& uri, const Diagnostic& diagnostic) const;
  Json diagnostics(const std::string& uri, const std::vector<Diagnostic>& diagnostics) const;

 private:
  // The last position that was given. Counting on from there keeps a list of positions on one
  // long line linear.
  struct Mark {
    size_t offset = 0, line = 0, character = 0;
    std::string_view rest_of_line;
  };

  const HloFile& file_;
  Encoding encoding_;
  mutable Mark mark_;
};

// What to do with a range that is reversed, or that names a line past the last. An editor has made
// its change already, so to refuse that would leave us with another text than its own.
enum class BadRange : uint8_t { kRefuse, kClamp };

// An edit affects lines `first` to `last`, and the text has `growth` more lines for it.
struct LineEdit {
  size_t first = 0, last = 0;
  ptrdiff_t growth = 0;
};

// Each list is in the order in which they were made.
struct AppliedEdits {
  std::vector<TextEdit> text;
  std::vector<LineEdit> lines;
};

// Applies LSP's content changes in order: all of them or, if it throws, none.
AppliedEdits apply_changes(HloFile& file, Field changes, Encoding encoding, BadRange bad_range);

}  // namespace hlod
