// What describes an instruction without changing what it computes.
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <map>

#include "ir/core/limits.h"
#include "ir/syntax/attributes/values.h"

namespace hlod::attribute_text {
namespace {

struct MetadataField {
  enum Kind : uint8_t { kString, kInteger, kList };
  std::string_view name;
  Kind kind;
};
// In the order in which they print.
constexpr std::array<MetadataField, 12> kMetadataFields = {{
    {"op_type", MetadataField::kString},
    {"op_name", MetadataField::kString},
    {"source_file", MetadataField::kString},
    {"source_line", MetadataField::kInteger},
    {"source_end_line", MetadataField::kInteger},
    {"source_column", MetadataField::kInteger},
    {"source_end_column", MetadataField::kInteger},
    {"profile_type", MetadataField::kList},
    {"deduplicated_name", MetadataField::kString},
    {"scheduling_name", MetadataField::kString},
    {"stack_frame_id", MetadataField::kInteger},
    {"metadata_payload", MetadataField::kString},
}};

// Returns whether the value says anything.
bool append_metadata_value(std::string& out, Cursor& cursor, size_t field) {
  const size_t begin = out.size();
  if (field == kMetadataFields.size()) {
    out += with_plain_line_ends(cursor.raw_value());
    return true;
  }
  switch (kMetadataFields[field].kind) {
    case MetadataField::kString:
      append_string(out, cursor);
      break;
    case MetadataField::kList:
      out += index_text(cursor.integer_list());
      break;
    case MetadataField::kInteger:
      const int64_t number = cursor.integer();
      absl::StrAppend(&out, number);
      return number != 0;
  }
  return out.size() > begin + 2;
}

std::string_view read_json(Cursor& cursor) {
  const size_t begin = cursor.token_start();
  const size_t length = json_length(cursor.text().substr(begin));
  if (length == std::string_view::npos) cursor.fail("this '{' is never closed");
  cursor.seek(begin + length);
  return cursor.text().substr(begin, length);
}

// `{"name" {0}}`, `{}`, or a tuple of origins.
void append_origin(std::string& out, Cursor& cursor, int depth) {
  if (cursor.peek() == '(') {
    if (depth == limits::kNesting) cursor.fail("this origin is nested too deeply");
    out += '(';
    const char* separator = "";
    cursor.list('(', ')', [&] {
      out += std::exchange(separator, ", ");
      append_origin(out, cursor, depth + 1);
    });
    out += ')';
    return;
  }
  cursor.expect('{');
  out += '{';
  if (cursor.peek() == '"') out += cursor.quoted();
  if (cursor.peek() == '{') {
    const Ints index = cursor.integer_list();
    if (!index.empty()) out.append(" ").append(index_text(index));
  }
  cursor.expect('}');
  out += '}';
}

std::string read_tolerance(Cursor& cursor) {
  static constexpr auto kFields = std::to_array<std::string_view>({"atol", "rtol", "ulps"});
  std::string atol = "0", rtol = "0", ulps = "0";
  cursor.list('{', '}', [&] {
    const std::string_view field = read_choice(cursor, kFields);
    cursor.expect('=');
    if (field == "ulps") {
      ulps = read_integer(cursor).text;
    } else {
      (field == "atol" ? atol : rtol) = read_real(cursor);
    }
  });
  return absl::StrCat("{atol=", atol, ",rtol=", rtol, ",ulps=", ulps, "}");
}

}  // namespace

// Nearly every instruction has one, with its fields in order: each is then appended in place.
// Fields that we do not know are kept, and come last.
Value read_metadata(Cursor& cursor) {
  thread_local std::string text;
  text.clear();
  // Where each field's place in `text` ends, so that one out of order can be moved there.
  std::array<size_t, kMetadataFields.size() + 1> ends{};
  std::array<bool, kMetadataFields.size() + 1> seen{};
  cursor.expect('{');
  while (!cursor.eat('}')) {
    const size_t begin = cursor.token_start();
    const std::string_view name = cursor.expect_word("a field of the metadata, or '}'");
    const size_t field =
        std::ranges::find(kMetadataFields, name, &MetadataField::name) - kMetadataFields.begin();
    if (std::exchange(seen[field], true) && field < kMetadataFields.size()) {
      cursor.fail(begin, absl::StrFormat("'%s' is given twice", name));
    }
    cursor.expect('=');
    const size_t size = text.size();
    text += ' ';
    text += name;
    text += '=';
    if (!append_metadata_value(text, cursor, field)) text.resize(size);
    std::rotate(text.data() + ends[field], text.data() + size, text.data() + text.size());
    for (size_t later = field; later < ends.size(); ++later) ends[later] += text.size() - size;
    cursor.eat(',');
  }
  if (text.empty()) return {"{}"};
  text.front() = '{';
  text += '}';
  return {text};
}

// A string that holds a JSON object prints bare.
Value read_string_or_json(Cursor& cursor) {
  if (cursor.peek() == '{') return {with_plain_line_ends(read_json(cursor))};
  if (cursor.peek() != '"') cursor.fail_expected("a string or '{'");
  Value value = read_string(cursor);
  if (value.text.find('{') == std::string::npos) return value;
  std::string content = unquote(value.text);
  const size_t begin = content.find_first_not_of(" \t\r\n");
  const size_t length = content.find_last_not_of(" \t\r\n") + 1 - begin;
  if (json_length(std::string_view(content).substr(begin)) != length) return value;
  return {std::move(content)};
}

// `{key="value",other={"json":1}}`
Value read_dictionary(Cursor& cursor) {
  std::map<std::string_view, std::string> entries;
  cursor.list('{', '}', [&] {
    const std::string_view key = cursor.expect_word("a key");
    cursor.expect('=');
    entries[key] = read_string_or_json(cursor).text;
  });
  std::string text = "{";
  for (const auto& [key, value] : entries) {
    text.append(text.size() > 1 ? "," : "").append(key).append("=").append(value);
  }
  return {text + "}"};
}

// `{visualizing_index=1,flops=0.5}`
Value read_statistics(Cursor& cursor) {
  std::string text;
  size_t count = 0;
  cursor.list('{', '}', [&] {
    const std::string_view name = cursor.expect_word("the name of a statistic");
    cursor.expect('=');
    text += count++ == 0 ? absl::StrCat("visualizing_index=", cursor.integer())
                         : absl::StrFormat(",%s=%s", name, read_real(cursor));
  });
  return {count > 1 ? "{" + text + "}" : "{}"};
}

Value read_origin(Cursor& cursor) {
  Value value{"{"};
  cursor.expect('{');
  if (cursor.eat('[')) {
    cursor.expect("synthetic_call");
    cursor.expect(']');
    value.text += "[synthetic_call]";
  } else {
    append_origin(value.text, cursor, 0);
  }
  cursor.expect('}');
  value.text += '}';
  return value;
}

// `{mode=highest}` or `{tolerance={atol=0,rtol=0.5,ulps=2}}`
Value read_result_accuracy(Cursor& cursor) {
  static constexpr auto kFields = std::to_array<std::string_view>({"mode", "tolerance"});
  static constexpr auto kModes = std::to_array<std::string_view>({"default", "highest"});
  cursor.expect('{');
  const std::string_view field = read_choice(cursor, kFields);
  cursor.expect('=');
  const std::string value =
      field == "mode" ? std::string(read_choice(cursor, kModes)) : read_tolerance(cursor);
  cursor.expect('}');
  return {absl::StrFormat("{%s=%s}", field, value)};
}

}  // namespace hlod::attribute_text
