// A file as one or more modules, split by `// -----`. A protobuf shows as its text form.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "daemon/workspace/file_content.h"
#include "daemon/workspace/unit.h"

namespace hlod {

// Offsets and lines are the file's. One thread uses it at a time.
class HloFile {
 public:
  explicit HloFile(FileContent content);
  explicit HloFile(std::string text) : HloFile(FileContent{std::move(text)}) {}

  // Whether the file holds nothing but its modules in that format, uncompressed, so that nothing is
  // lost if they are written over it.
  bool is_plainly(ModuleFormat format) const { return plain_format_ == format; }

  // Never empty. An edit may replace them.
  const std::vector<std::unique_ptr<Unit>>& units() const { return units_; }
  Unit& unit_at(size_t offset) const;

  // Throws Error, changing nothing, if the span is out of bounds or the file would be too large.
  void replace(Span span, std::string_view text);
  // Edits that are sorted and do not overlap, with spans in the text as it is now.
  void apply(const std::vector<TextEdit>& edits);

  size_t size() const;
  size_t line_count() const;
  std::string text() const { return text({0, size()}); }
  std::string text(Span span) const;
  // Without its end. Valid until the next edit.
  std::string_view line(size_t number) const;
  size_t line_start(size_t number) const;
  LineColumn position_of(size_t offset) const;

  WorkCounts work() const;

 private:
  Unit& unit_with_line(size_t number) const;
  bool may_move_boundaries(const Unit& unit, Span span);
  void split_again(const std::string& text);
  void place_units();

  std::vector<std::unique_ptr<Unit>> units_;
  std::optional<ModuleFormat> plain_format_;
  std::optional<bool> has_separator_;  // Found out when it first matters.
  WorkCounts work_of_removed_units_;
};

// What goes between the outputs for two modules of a file.
inline constexpr std::string_view kModuleSeparator = "// -----\n";

}  // namespace hlod
