// Numbers, words, strings, shapes, and lists of them.
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "ir/core/limits.h"
#include "ir/syntax/attributes/values.h"
#include "ir/syntax/literal_text.h"
#include "ir/syntax/shape_parser.h"
#include "support/suggest.h"

namespace hlod::attribute_text {
namespace {

double read_double(Cursor& cursor) {
  const std::string_view rest = cursor.text().substr(cursor.token_start());
  double value = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
  if (error == std::errc::result_out_of_range) cursor.fail("this number is out of range");
  if (error != std::errc()) cursor.fail_expected("a number");
  cursor.seek(end - cursor.text().data());
  return value;
}

// Whether escaping the string's value would give the same text, as it nearly always does.
bool has_usual_escapes(std::string_view quoted) {
  static constexpr auto kIsPlain = [] {
    std::array<bool, 256> is_plain{};
    for (int c = ' '; c <= '~'; ++c) is_plain[c] = c != '\\' && c != '\'';
    return is_plain;
  }();
  for (size_t i = 0; i < quoted.size(); ++i) {
    if (kIsPlain[static_cast<unsigned char>(quoted[i])]) continue;
    if (quoted[i] != '\\') return false;
    if (std::string_view("\"'\\nrt").find(quoted[++i]) == std::string_view::npos) return false;
  }
  return true;
}

// `f32[2]{0} {1, 2}`, or a tuple of such.
void append_typed_literal(std::string& out, Cursor& cursor, int depth) {
  if (cursor.peek() != '(') {
    const Shape shape = parse_shape(cursor);
    out.append(shape.text()).append(" ");
    append_literal(out, parse_literal(cursor, shape));
    return;
  }
  if (depth == limits::kNesting) cursor.fail("this literal is nested too deeply");
  out += "( ";
  const char* separator = "";
  cursor.list('(', ')', [&] {
    out += std::exchange(separator, ", ");
    append_typed_literal(out, cursor, depth + 1);
  });
  out += " )";
}

Value read_lists(Cursor& cursor, bool only_pairs) {
  Value value{"{"};
  cursor.list('{', '}', [&] {
    const size_t begin = cursor.token_start();
    const Ints list = cursor.integer_list();
    if (only_pairs && list.size() != 2) cursor.fail(begin, "expected a source and a target");
    value.text.append(value.ints.empty() ? "" : ",").append(index_text(list));
    value.ints.push_back(std::ssize(list));
    value.ints.insert(value.ints.end(), list.begin(), list.end());
  });
  value.text += '}';
  return value;
}

}  // namespace

Value read_integer(Cursor& cursor) {
  const int64_t value = cursor.integer();
  return {absl::StrCat(value), {value}};
}

Value read_integer_list(Cursor& cursor) {
  Ints values = cursor.integer_list();
  return {index_text(values), std::move(values)};
}

Value read_integer_lists(Cursor& cursor) { return read_lists(cursor, false); }

Value read_pairs(Cursor& cursor) { return read_lists(cursor, true); }

// A gather has one list, and a collective-permute has several.
Value read_slice_sizes(Cursor& cursor) {
  Cursor ahead = cursor;
  const bool is_nested = ahead.eat('{') && ahead.eat('{');
  return is_nested ? read_lists(cursor, false) : read_integer_list(cursor);
}

Value read_flag(Cursor& cursor) {
  if (cursor.eat_word("true")) return {"true", {1}};
  if (cursor.eat_word("false")) return {"false", {0}};
  cursor.fail_expected("'true' or 'false'");
}

Value read_flag_list(Cursor& cursor) {
  Value list{"{"};
  cursor.list('{', '}', [&] {
    const Value flag = read_flag(cursor);
    list.text.append(list.ints.empty() ? "" : ",").append(flag.text);
    list.ints.push_back(flag.ints[0]);
  });
  list.text += '}';
  return list;
}

std::string read_real(Cursor& cursor) { return absl::StrCat(read_double(cursor)); }

Value read_float(Cursor& cursor) {
  const size_t begin = cursor.token_start();
  const double value = read_double(cursor);
  if (std::isfinite(value) && std::abs(value) > std::numeric_limits<float>::max()) {
    cursor.fail(begin, "this number is out of range for f32");
  }
  return {absl::StrCat(static_cast<float>(value))};
}

std::string with_plain_line_ends(std::string_view text) {
  if (text.find('\r') == std::string_view::npos) return std::string(text);
  return absl::StrReplaceAll({text.data(), text.size()}, {{"\r\n", "\n"}, {"\r", "\n"}});
}

void append_string(std::string& out, Cursor& cursor) {
  const std::string_view quoted = cursor.quoted();
  if (has_usual_escapes(quoted)) {
    out += quoted;
  } else {
    out += quote(unquote(with_plain_line_ends(quoted)));
  }
}

Value read_string(Cursor& cursor) {
  Value value;
  append_string(value.text, cursor);
  return value;
}

std::string_view read_choice(Cursor& cursor, std::span<const std::string_view> choices) {
  const size_t begin = cursor.token_start();
  const std::string_view word = cursor.word();
  const auto lower = [](char c) { return absl::ascii_tolower(c); };
  for (std::string_view choice : choices) {
    if (std::ranges::equal(word, choice, {}, lower, lower)) return choice;
  }
  if (!word.empty()) fail_unknown_word(cursor, begin, "value", choices);
  const std::vector<std::string> names(choices.begin(), choices.end());
  cursor.fail_expected("one of " + absl::StrJoin(names, ", "));
}

void fail_unknown_word(const Cursor& cursor, size_t begin, std::string_view what,
                       std::span<const std::string_view> known) {
  const std::string_view word = cursor.since(begin);
  Suggester suggester(word);
  for (const std::string_view each : known) suggester.consider(each);
  throw UnknownWord({begin, begin + word.size()},
                    absl::StrFormat("unknown %s '%s'%s", what, word, suggester.hint()),
                    suggester.best());
}

Value read_shape(Cursor& cursor) { return {parse_shape(cursor).text()}; }

Value read_shape_list(Cursor& cursor) {
  std::vector<std::string> shapes;
  cursor.list('{', '}', [&] { shapes.push_back(parse_shape(cursor).text()); });
  return {"{" + absl::StrJoin(shapes, ", ") + "}"};
}

Value read_typed_literal(Cursor& cursor) {
  Value value;
  append_typed_literal(value.text, cursor, 0);
  return value;
}

// `{{0}: (1, {2}), ...}`
Value read_output_aliases(Cursor& cursor) {
  Value value{"{"};
  const auto add_index = [&] {
    const Ints index = cursor.integer_list();
    value.text += index_text(index);
    value.ints.push_back(std::ssize(index));
    value.ints.insert(value.ints.end(), index.begin(), index.end());
  };
  cursor.list('{', '}', [&] {
    if (!value.ints.empty()) value.text += ", ";
    add_index();
    cursor.expect(':');
    cursor.expect('(');
    value.ints.push_back(cursor.integer());
    absl::StrAppend(&value.text, ": (", value.ints.back(), ", ");
    cursor.expect(',');
    add_index();
    cursor.expect(')');
    value.text += ')';
  });
  value.text += '}';
  return value;
}

}  // namespace hlod::attribute_text
