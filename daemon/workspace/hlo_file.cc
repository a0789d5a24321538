#include "daemon/workspace/hlo_file.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "daemon/workspace/text_diff.h"
#include "ir/core/limits.h"
#include "ir/syntax/source_file.h"
#include "support/error.h"

namespace hlod {
namespace {

bool touches_separator(const Document& document, Span span) {
  const size_t last = document.position_of(span.end).line;
  for (size_t line = document.position_of(span.begin).line; line <= last; ++line) {
    if (is_module_separator(document.line(line))) return true;
  }
  return false;
}

// Whether code stands on both sides of the span, whatever becomes of the span itself.
bool is_among_computations(const Document& document, Span span) {
  const Module& module = document.module();
  if (module.computation_count() == 0) return false;
  const std::optional<Span> first = document.span_of(module.first_computation());
  const std::optional<Span> last = document.span_of(module.last_computation());
  return first && last && first->begin < span.begin && span.end < last->end;
}

}  // namespace

HloFile::HloFile(FileContent content) {
  const ModuleFormat format = content.format;
  if (content.is_whole_file) plain_format_ = format;
  const std::vector<Span> spans =
      format == ModuleFormat::kText ? split_modules(content.bytes) : std::vector<Span>();
  if (spans.size() <= 1) {
    const Unit& unit = *units_.emplace_back(std::make_unique<Unit>(std::move(content)));
    if (unit.original_proto().size() != unit.proto_bytes().size()) plain_format_.reset();
    return;
  }
  for (const Span span : spans) {
    units_.push_back(
        std::make_unique<Unit>(content.bytes.substr(span.begin, span.end - span.begin)));
  }
  place_units();
}

Unit& HloFile::unit_at(size_t offset) const {
  return **std::prev(std::ranges::upper_bound(units_, offset, {}, &Unit::offset_));
}

Unit& HloFile::unit_with_line(size_t number) const {
  return **std::prev(std::ranges::upper_bound(units_, number, {}, &Unit::first_line_));
}

void HloFile::replace(Span span, std::string_view text) {
  if (span.begin > span.end || span.end > size()) throw Error("the edit is outside the text");
  if (size() - (span.end - span.begin) + text.size() > limits::kFileBytes) {
    throw Error(absl::StrCat("the text would be over the limit of ", limits::kFileBytes, " bytes"));
  }
  Unit& unit = unit_at(span.begin);
  const Span local{span.begin - unit.offset_, span.end - unit.offset_};
  if (may_move_boundaries(unit, local)) {
    split_again(this->text().replace(span.begin, span.end - span.begin, text));
    return;
  }
  unit.replace(local, text);
  place_units();
  if (touches_separator(unit.document(), {local.begin, local.begin + text.size()})) {
    split_again(this->text());
  }
}

void HloFile::apply(const std::vector<TextEdit>& edits) {
  for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) replace(edit->span, edit->text);
}

// Besides a separator itself, what counts is whether there is any code between two of them.
bool HloFile::may_move_boundaries(const Unit& unit, Span span) {
  if (has_separator_ == false || is_among_computations(unit.document(), span)) return false;
  if (!has_separator_) {
    has_separator_ = units_.size() > 1 || touches_separator(unit.document(), {0, size()});
  }
  return *has_separator_;
}

// Keeps the units before and after the change, and edits those in between into shape.
void HloFile::split_again(const std::string& text) {
  std::vector<std::string_view> texts;
  for (const Span span : split_modules(text)) {
    texts.push_back(std::string_view(text).substr(span.begin, span.end - span.begin));
  }
  if (texts.empty()) texts.emplace_back();

  size_t same = 0;
  while (same + 1 < std::min(texts.size(), units_.size()) &&
         units_[same]->document().text() == texts[same]) {
    ++same;
  }
  const auto after_change = static_cast<ptrdiff_t>(same + 1);
  while (units_.size() > texts.size()) {
    work_of_removed_units_ += units_[after_change]->work();
    units_.erase(units_.begin() + after_change);
  }
  while (units_.size() < texts.size()) {
    units_.insert(units_.begin() + after_change, std::make_unique<Unit>(""));
  }
  for (size_t i = same; i < units_.size(); ++i) {
    const std::vector<TextEdit> edits = text_diff(units_[i]->document().text(), texts[i]);
    for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) {
      units_[i]->replace(edit->span, edit->text);
    }
  }
  has_separator_.reset();
  place_units();
}

void HloFile::place_units() {
  for (size_t i = 1; i < units_.size(); ++i) {
    const Unit& previous = *units_[i - 1];
    units_[i]->offset_ = previous.offset_ + previous.document().size();
    units_[i]->first_line_ = previous.first_line_ + previous.document().line_count() - 1;
  }
}

size_t HloFile::size() const { return units_.back()->offset_ + units_.back()->document().size(); }

size_t HloFile::line_count() const {
  return units_.back()->first_line_ + units_.back()->document().line_count();
}

std::string HloFile::text(Span span) const {
  if (units_.size() == 1) return units_[0]->document().text(span);
  std::string text;
  for (size_t at = span.begin; at < std::min(span.end, size()); at = span.begin + text.size()) {
    const Unit& unit = unit_at(at);
    const size_t end = std::min(span.end - unit.offset_, unit.document().size());
    text += unit.document().text({at - unit.offset_, end});
  }
  return text;
}

std::string_view HloFile::line(size_t number) const {
  const Unit& unit = unit_with_line(number);
  return unit.document().line(number - unit.first_line_);
}

size_t HloFile::line_start(size_t number) const {
  const Unit& unit = unit_with_line(number);
  return unit.offset_ + unit.document().line_start(number - unit.first_line_);
}

LineColumn HloFile::position_of(size_t offset) const {
  const Unit& unit = unit_at(offset);
  const LineColumn position = unit.document().position_of(offset - unit.offset_);
  return {unit.first_line_ + position.line, position.column};
}

WorkCounts HloFile::work() const {
  WorkCounts total = work_of_removed_units_;
  for (const auto& unit : units_) total += unit->work();
  return total;
}

}  // namespace hlod
