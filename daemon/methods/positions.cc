#include "daemon/methods/positions.h"

#include <algorithm>
#include <utility>

#include "daemon/workspace/text_diff.h"
#include "protocol/rpc_error.h"
#include "support/unicode.h"

namespace hlod {
namespace {

void check_line(const HloFile& file, Field position) {
  // Some clients think of every line as ended, and name the end of the text by the next one.
  const size_t lines = file.line_count() + (position["character"].index() == 0 ? 1 : 0);
  if (position["line"].index() >= lines) {
    position["line"].refuse("less than " + std::to_string(file.line_count()));
  }
}

std::vector<TextEdit> edits_for(const HloFile& file, Field change, Encoding encoding,
                                BadRange bad_range) {
  const std::string& text = change["text"].string();
  const Field range = change["range"];
  if (!range) return text_diff(file.text(), text);
  const Positions positions(file, encoding);
  const size_t start = positions.offset(range["start"]), end = positions.offset(range["end"]);
  if (bad_range == BadRange::kRefuse) {
    check_line(file, range["start"]);
    check_line(file, range["end"]);
    if (end < start) range["end"].refuse("at or after 'start'");
  }
  return {{{std::min(start, end), std::max(start, end)}, text}};
}

bool touches_comment_end(const HloFile& file, Span span) {
  const Span around{span.begin - (span.begin > 0 ? 1 : 0), std::min(span.end + 1, file.size())};
  return file.text(around).find("*/") != std::string::npos;
}

LineEdit replace_and_measure(HloFile& file, const TextEdit& edit) {
  const auto [begin, end] = edit.span;
  LineEdit lines{file.position_of(begin).line, file.position_of(end).line};
  const size_t count = file.line_count();
  const bool had_comment_end = touches_comment_end(file, edit.span);
  file.replace(edit.span, edit.text);
  // That changes the meaning of a `/*` on any line above.
  if (had_comment_end || touches_comment_end(file, {begin, begin + edit.text.size()}))
    lines.first = 0;
  lines.growth = static_cast<ptrdiff_t>(file.line_count() - count);
  return lines;
}

}  // namespace

size_t Positions::offset(Field position) const {
  const size_t number = position["line"].index(), character = position["character"].index();
  if (number >= file_.line_count()) return file_.size();
  const size_t start = file_.line_start(number);
  if (character == 0) return start;
  const std::string_view line = file_.line(number);
  return start + (encoding_ == Encoding::kUtf8 ? character_start(line, character)
                                               : utf16_prefix(line, character));
}

LineColumn Positions::line_and_character(size_t offset) const {
  if (offset < mark_.offset || offset > mark_.offset + mark_.rest_of_line.size()) {
    const auto [line, column] = file_.position_of(offset);
    mark_ = {offset - column, line, 0, file_.line(line)};
  }
  const std::string_view passed = mark_.rest_of_line.substr(0, offset - mark_.offset);
  const size_t character =
      mark_.character + (encoding_ == Encoding::kUtf16 ? utf16_size(passed) : passed.size());
  if (character_start(mark_.rest_of_line, passed.size()) == passed.size()) {
    mark_ = {mark_.offset + passed.size(), mark_.line, character,
             mark_.rest_of_line.substr(passed.size())};
  }
  return {mark_.line, character};
}

Json Positions::position(size_t offset) const {
  const auto [line, character] = line_and_character(offset);
  return Json::Object{{"line", line}, {"character", character}};
}

Json Positions::range(Span span) const {
  Json range;
  range.set("start", position(span.begin)).set("end", position(span.end));
  return range;
}

Json Positions::location(const std::string& uri, Span span) const {
  Json location;
  location.set("uri", uri).set("range", range(span));
  return location;
}

Json Positions::edits(const std::vector<TextEdit>& edits) const {
  Json::Array list;
  for (const TextEdit& edit : edits) {
    list.emplace_back().set("range", range(edit.span)).set("newText", edit.text);
  }
  return list;
}

Json Positions::diagnostic(const std::string& uri, const Diagnostic& diagnostic) const {
  Json json;
  json.set("range", range(diagnostic.where)).set("severity", static_cast<int>(diagnostic.severity));
  json.set("code", diagnostic.code).set("source", "hlod").set("message", diagnostic.message);
  Json::Array related;
  for (const Diagnostic::Related& note : diagnostic.related) {
    related.emplace_back().set("location", location(uri, note.where)).set("message", note.message);
  }
  if (!related.empty()) json.set("relatedInformation", std::move(related));
  return json;
}

Json Positions::diagnostics(const std::string& uri,
                            const std::vector<Diagnostic>& diagnostics) const {
  Json::Array list;
  for (const Diagnostic& each : diagnostics) list.push_back(diagnostic(uri, each));
  return list;
}

AppliedEdits apply_changes(HloFile& file, Field changes, Encoding encoding, BadRange bad_range) {
  AppliedEdits made;
  std::vector<TextEdit> undo;
  try {
    for (const Field change : changes.items()) {
      std::vector<TextEdit> edits = edits_for(file, change, encoding, bad_range);
      for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) {
        TextEdit inverse{{edit->span.begin, edit->span.begin + edit->text.size()},
                         file.text(edit->span)};
        const LineEdit lines = replace_and_measure(file, *edit);
        undo.push_back(std::move(inverse));
        made.text.push_back(std::move(*edit));
        made.lines.push_back(lines);
      }
    }
  } catch (...) {
    for (; !undo.empty(); undo.pop_back()) file.replace(undo.back().span, undo.back().text);
    throw;
  }
  return made;
}

}  // namespace hlod
