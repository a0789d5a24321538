#include "daemon/methods/positions.h"

#include "daemon/workspace/text_diff.h"
#include "protocol/rpc_error.h"
#include "support/unicode.h"

namespace hlod {
namespace {

std::vector<TextEdit> edits_for(const HloFile& file, Field change, Encoding encoding) {
  const std::string& text = change["text"].string();
  if (!change["range"]) return text_diff(file.text(), text);
  return {{Positions(file, encoding).span(change["range"]), text}};
}

}  // namespace

size_t Positions::offset(Field position) const {
  const size_t number = position["line"].index(), character = position["character"].index();
  // Editors that think of lines as always ended name the end of the text like this.
  if (number == file_.line_count() && character == 0) return file_.size();
  if (number >= file_.line_count()) {
    position["line"].refuse("less than " + std::to_string(file_.line_count()));
  }
  const size_t start = file_.line_start(number);
  if (character == 0) return start;
  const std::string_view line = file_.line(number);
  return start + (encoding_ == Encoding::kUtf8 ? character_start(line, character)
                                               : utf16_prefix(line, character));
}

Span Positions::span(Field range) const {
  if (!range) range.refuse("a range");
  const Span span{offset(range["start"]), offset(range["end"])};
  if (span.end < span.begin) range["end"].refuse("at or after 'start'");
  return span;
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

void apply_changes(HloFile& file, Field changes, Encoding encoding) {
  std::vector<TextEdit> undo;
  try {
    for (const Field change : changes.items()) {
      const std::vector<TextEdit> edits = edits_for(file, change, encoding);
      for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) {
        TextEdit inverse{{edit->span.begin, edit->span.begin + edit->text.size()},
                         file.text(edit->span)};
        file.replace(edit->span, edit->text);
        undo.push_back(std::move(inverse));
      }
    }
  } catch (...) {
    for (; !undo.empty(); undo.pop_back()) file.replace(undo.back().span, undo.back().text);
    throw;
  }
}

}  // namespace hlod
