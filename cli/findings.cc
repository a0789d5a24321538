#include "cli/findings.h"

#include <algorithm>

#include "support/unicode.h"

namespace hlod {
namespace {

constexpr size_t kExcerptBytes = 160;
constexpr std::string_view kEllipsis = "...";

// Calls `visit` with the offset of each character and a printable form of it, one column wide.
template <typename Visit>
void for_each_printable(std::string_view text, Visit visit) {
  for (size_t at = 0; at < text.size();) {
    const size_t length = utf8_length(text.substr(at));
    const std::string_view character = text.substr(at, length);
    visit(at, length > 0 && printable(character) == character ? character : kReplacementCharacter);
    at += std::max<size_t>(length, 1);
  }
}

// `begin` and `end` are columns of `line`.
std::string excerpt(std::string_view line, size_t begin, size_t end) {
  const bool fits = line.size() <= kExcerptBytes || begin < kExcerptBytes / 2;
  const size_t first = fits ? 0 : character_start(line, begin - kExcerptBytes / 2);
  const size_t last = character_start(line, first + kExcerptBytes);
  std::string text(first > 0 ? kEllipsis : ""), marks(text.size(), ' ');
  for_each_printable(line.substr(first, last - first), [&](size_t at, std::string_view character) {
    text += character;
    if (first + at < begin) marks += character == "\t" ? '\t' : ' ';
  });
  marks += '^';
  begin = std::min(begin, last);
  const size_t stop = std::clamp(end, begin, last);
  for_each_printable(line.substr(begin, stop - begin), [&](size_t at, std::string_view) {
    if (at > 0) marks += '~';
  });
  if (last < line.size()) text += kEllipsis;
  return text + "\n" + marks + "\n";
}

Place place_of(const HloFile& file, Span span) {
  Place place{.begin = file.position_of(span.begin), .end = file.position_of(span.end)};
  place.utf16_end = utf16_size(file.line(place.end.line).substr(0, place.end.column));
  const std::string_view line = file.line(place.begin.line);
  place.utf16_begin = utf16_size(line.substr(0, place.begin.column));
  place.excerpt = excerpt(line, place.begin.column,
                          place.end.line == place.begin.line ? place.end.column : line.size());
  return place;
}

void render(std::string_view file_name, const Place& place, Severity severity,
            std::string_view message, std::string& out) {
  out.append(file_name) += ":" + std::to_string(place.begin.line + 1) + ":" +
                           std::to_string(place.begin.column + 1) + ": ";
  out.append(severity_name(severity)) += ": ";
  for_each_printable(message, [&](size_t, std::string_view character) { out += character; });
  out.append("\n") += place.excerpt;
}

}  // namespace

std::vector<Finding> describe(const HloFile& file, const std::vector<Diagnostic>& diagnostics) {
  std::vector<Finding> findings;
  for (const Diagnostic& diagnostic : diagnostics) {
    Finding& finding = findings.emplace_back(Finding{.where = place_of(file, diagnostic.where),
                                                     .severity = diagnostic.severity,
                                                     .code = diagnostic.code,
                                                     .message = diagnostic.message,
                                                     .fix = diagnostic.fix});
    for (const Diagnostic::Related& related : diagnostic.related) {
      finding.related.push_back({place_of(file, related.where), related.message});
    }
  }
  return findings;
}

std::string_view severity_name(Severity severity) {
  if (severity == Severity::kError) return "error";
  return severity == Severity::kWarning ? "warning" : "note";
}

std::string render(std::string_view file_name, const std::vector<Finding>& findings) {
  std::string out;
  for (const Finding& finding : findings) {
    render(file_name, finding.where, finding.severity, finding.message, out);
    for (const Finding::Related& related : finding.related) {
      render(file_name, related.where, Severity::kInformation, related.message, out);
    }
  }
  return out;
}

}  // namespace hlod
