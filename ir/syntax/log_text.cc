#include "ir/syntax/log_text.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "ir/syntax/characters.h"
#include "ir/syntax/cursor.h"

namespace hlod {
namespace {

constexpr std::string_view kHeaderWord = "HloModule ", kEntryWord = "ENTRY ";
constexpr char kEscape = '\x1B';
constexpr size_t kNowhere = std::string_view::npos;

std::string_view trimmed(std::string_view line) {
  while (!line.empty() && is_space(line.front())) line.remove_prefix(1);
  while (!line.empty() && is_space(line.back())) line.remove_suffix(1);
  return line;
}

std::string without_colours(std::string_view text) {
  std::string plain;
  for (size_t at = 0; (at = text.find("\x1B[")) != kNowhere;) {
    plain += text.substr(0, at);
    text.remove_prefix(std::min(text.find_first_not_of("0123456789;:?", at + 2), text.size()));
    if (!text.empty() && is_name_start(text.front())) text.remove_prefix(1);
  }
  return plain.append(text);
}

// Where `HloModule name` stands, if the line ends there or goes on with attributes.
size_t find_header(std::string_view line) {
  const size_t at = line.find(kHeaderWord);
  if (at == kNowhere || trimmed(line).starts_with("//")) return kNowhere;
  const std::string_view rest = trimmed(line.substr(at + kHeaderWord.size()));
  const size_t name_end = find_name_end(rest, 0);
  const bool is_header = name_end > 0 && (name_end == rest.size() || rest[name_end] == ',' ||
                                          rest.substr(name_end) == ":");
  return is_header ? at : kNowhere;
}

bool opens_computation(std::string_view line) {
  Cursor cursor(line = trimmed(line));
  cursor.eat_word("ENTRY");
  cursor.eat('%');
  return line.ends_with('{') && !cursor.word().empty() &&
         (cursor.peek() == '(' || cursor.peek() == '{');
}

bool closes_computation(std::string_view line) {
  return trimmed(line) == "}" || trimmed(line).starts_with("}, execution_thread=");
}

// What a logger puts ahead of each line. Times and ids vary, and so does the padding around them.
class LinePrefix {
 public:
  explicit LinePrefix(std::string_view sample) : sample_(trimmed(sample)) {}

  // None if the line has no such prefix.
  std::optional<std::string_view> strip(std::string_view line) const {
    if (sample_.empty()) return line;
    for (std::string_view sample = sample_; !sample.empty();) {
      const std::string_view expected = take_token(sample), found = take_token(line);
      if (expected != found && !(has_digit(expected) && has_digit(found))) return std::nullopt;
    }
    return line.starts_with(' ') ? line.substr(1) : line;
  }

 private:
  static bool has_digit(std::string_view token) { return std::ranges::any_of(token, is_digit); }

  // A run of letters and digits, or one other character.
  static std::string_view take_token(std::string_view& text) {
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    const auto is_part = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; };
    const size_t run = std::ranges::find_if_not(text, is_part) - text.begin();
    const std::string_view token = text.substr(0, std::max<size_t>(run, 1));
    text.remove_prefix(token.size());
    return token;
  }

  std::string_view sample_;
};

// The header's line may have words of its own ahead of it, or be the only one with a prefix. XLA
// starts a computation's line in the first column, so that one shows the prefix exactly.
LinePrefix prefix_of(std::span<const std::string_view> lines) {
  for (const std::string_view mark : {kEntryWord, std::string_view("%")}) {
    for (const std::string_view line : lines.subspan(1)) {
      const size_t at = line.find(mark);
      if (at != kNowhere && opens_computation(line.substr(at)))
        return LinePrefix(line.substr(0, at));
    }
  }
  return LinePrefix(lines.front().substr(0, find_header(lines.front())));
}

// `lines` run from a module's header to the next one. Leaves the module's text in them, and says
// whether it has a computation.
bool isolate_module(std::span<std::string_view> lines) {
  const LinePrefix prefix = prefix_of(lines);
  lines.front().remove_prefix(find_header(lines.front()));
  bool has_computation = false, has_entry = false, is_open = false, has_ended = false;
  for (std::string_view& line : lines.subspan(1)) {
    // Another logger's line goes, but not one that may be an instruction: the parser judges that.
    const bool may_be_code = is_open && line.find(" = ") != kNowhere && line.find('%') != kNowhere;
    line = prefix.strip(line).value_or(may_be_code ? line : "");
    if (opens_computation(line) && !has_ended) {
      has_computation = is_open = true;
      has_entry = has_entry || trimmed(line).starts_with(kEntryWord);
    } else if (closes_computation(line) && is_open) {
      is_open = false;
    } else if (has_entry && !is_open && !trimmed(line).empty()) {
      has_ended = true;
    }
    if (has_ended) line = "";
  }
  return has_computation;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (size_t at = 0; at < text.size();) {
    const size_t end = find_line_end(text, at);
    lines.push_back(text.substr(at, end - at));
    at = end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
  }
  return lines;
}

bool has_text_ahead_of_module(std::string_view text) {
  Cursor start(text);
  if (start.eat_word("HloModule")) return false;
  for (size_t at = start.offset(); (at = text.find(kHeaderWord, at)) != kNowhere;) {
    const size_t begin = text.find_last_of("\r\n", at) + 1;
    at = find_line_end(text, at);
    if (find_header(text.substr(begin, at - begin)) == kNowhere) continue;
    // Otherwise the file is HLO, and its first module has no header.
    return text.substr(0, begin).find("// -----") == kNowhere &&
           !opens_computation(
               text.substr(start.offset(), find_line_end(text, start.offset()) - start.offset()));
  }
  return false;
}

}  // namespace

bool is_log(std::string_view text) {
  constexpr size_t kSniffedBytes = size_t{1} << 16;
  return text.substr(0, kSniffedBytes).find(kEscape) != kNowhere || has_text_ahead_of_module(text);
}

std::string modules_in_log(std::string_view log) {
  std::string plain = without_colours(log);
  std::vector<std::string_view> lines = lines_of(plain);
  std::vector<size_t> headers;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (find_header(lines[i]) != kNowhere) headers.push_back(i);
  }
  if (headers.empty() || plain.find("\n// -----") != kNowhere) return plain;
  headers.push_back(lines.size());

  std::string text(headers.front(), '\n');
  bool has_module = false;
  for (size_t i = 0; i + 1 < headers.size(); ++i) {
    const std::span<std::string_view> part(&lines[headers[i]], headers[i + 1] - headers[i]);
    const bool is_last_chance = !has_module && i + 2 == headers.size();
    if (!isolate_module(part) && !is_last_chance) {  // The log only mentions a module here.
      text.append(part.size(), '\n');
      continue;
    }
    if (std::exchange(has_module, true)) {
      if (text.ends_with("\n\n")) text.pop_back();  // So that the numbers of lines stay.
      text += "// -----\n";
    }
    for (const std::string_view line : part) text.append(line) += '\n';
  }
  return text;
}

}  // namespace hlod
