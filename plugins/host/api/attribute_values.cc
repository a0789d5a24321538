#include "plugins/host/api/attribute_values.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "ir/syntax/attribute_parser.h"

namespace hlod {
namespace {

// Joins what `format` makes of each run of `width` numbers.
std::string join_groups(IntSpan ints, size_t width, const char* separator, auto format) {
  if (ints.size() % width != 0)
    throw Error(absl::StrCat("it takes ", width, " numbers a dimension"));
  std::string text;
  for (size_t i = 0; i < ints.size(); i += width) {
    absl::StrAppend(&text, i == 0 ? "" : separator, format(ints.subspan(i, width)));
  }
  return text;
}

std::string window_text(IntSpan ints) {
  if (ints.empty()) return "{}";
  const auto field = [&](size_t offset) {
    return join_groups(ints, 7, "x", [&](IntSpan d) { return d[offset]; });
  };
  const auto padding = [](IntSpan d) { return absl::StrCat(d[2], "_", d[3]); };
  return absl::StrCat("{size=", field(0), " stride=", field(1),
                      " pad=", join_groups(ints, 7, "x", padding), " lhs_dilate=", field(4),
                      " rhs_dilate=", field(5), " rhs_reversal=", field(6), "}");
}

std::string list_text(Attr key, IntSpan ints) {
  const auto slice = [](IntSpan d) { return absl::StrCat("[", d[0], ":", d[1], ":", d[2], "]"); };
  const auto padding = [](IntSpan d) { return absl::StrJoin(d, "_"); };
  switch (key) {
    case Attr::kSlice:
      return "{" + join_groups(ints, 3, ", ", slice) + "}";
    case Attr::kPadding:
      return join_groups(ints, 3, "x", padding);
    case Attr::kWindow:
      return window_text(ints);
    default:
      return "{" + absl::StrJoin(ints, ",") + "}";
  }
}

std::string text_of(Attr key, const hlod_attribute& raw) {
  switch (raw.form) {
    case HLOD_VALUE_TEXT:
      return std::string(std::string_view(raw.text.data, raw.text.size));
    case HLOD_VALUE_INTEGER:
      return absl::StrCat(raw.integer);
    case HLOD_VALUE_FLAG:
      return raw.integer ? "true" : "false";
    case HLOD_VALUE_INTS:
      return list_text(key, IntSpan(raw.ints.data, raw.ints.size));
    default:
      throw Error("its form is unknown");
  }
}

}  // namespace

void check_attribute_allowed(Opcode opcode, Attr key) {
  if (names_callees(key) || key == Attr::kControlPredecessors) {
    throw Error("set '" + std::string(name_of(key)) + "' as an attribute, but it is an edge");
  }
  if (opcode == Opcode::kOpaque || is_common_attribute(key) ||
      std::ranges::count(info(opcode).attributes, key, &AttributeRule::key) != 0) {
    return;
  }
  throw Error("gave a '" + std::string(name_of(opcode)) + "' the attribute '" +
              std::string(name_of(key)) + "', which it cannot have");
}

// Going through the text leaves the parser as the only judge of what a key takes.
Attribute attribute_from(Attr key, const hlod_attribute& raw) {
  try {
    return parse_attribute(text_of(key, raw), key);
  } catch (const Error& error) {
    throw Error("gave '" + std::string(name_of(key)) + "' a bad value: " + error.what());
  }
}

}  // namespace hlod
