// What describes an instruction without changing what it computes.
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "ir/core/limits.h"
#include "ir/core/quoting.h"
#include "ir/proto/schema.h"
#include "ir/proto/values.h"
#include "ir/syntax/characters.h"
#include "support/error.h"

namespace hlod::proto {
namespace {

constexpr int kDictionaryEntries = 1;
struct StatisticsProto {
  static constexpr int kShownIndex = 1, kStatistics = 2, kName = 1, kValue = 2;
};
struct AccuracyProto {
  static constexpr int kMode = 1, kTolerance = 2, kAbsolute = 1, kRelative = 2, kUlps = 3;
};
struct OriginProto {
  static constexpr int kElements = 1, kIsSyntheticCall = 2;
  static constexpr int kElementIndex = 1, kElementArray = 2;
  static constexpr int kArrayName = 1, kArrayIndex = 2;
};

struct MetadataProtoField {
  enum Kind : uint8_t { kString, kInteger, kList, kPayload };
  std::string_view name;
  int number;
  Kind kind;
};
// In the order in which they print.
constexpr auto kMetadataProtoFields = std::to_array<MetadataProtoField>({
    {"op_type", 1, MetadataProtoField::kString},
    {"op_name", 2, MetadataProtoField::kString},
    {"source_file", 3, MetadataProtoField::kString},
    {"source_line", 4, MetadataProtoField::kInteger},
    {"source_end_line", 17, MetadataProtoField::kInteger},
    {"source_column", 18, MetadataProtoField::kInteger},
    {"source_end_column", 19, MetadataProtoField::kInteger},
    {"profile_type", 5, MetadataProtoField::kList},
    {"deduplicated_name", 12, MetadataProtoField::kString},
    {"scheduling_name", 16, MetadataProtoField::kString},
    {"stack_frame_id", 15, MetadataProtoField::kInteger},
    {"metadata_payload", 20, MetadataProtoField::kPayload},
});

// Empty if it says nothing.
std::string metadata_value(Message metadata, const Field& field, MetadataProtoField::Kind kind,
                           Payloads payloads) {
  if (field.has_default_value()) return "";
  if (kind == MetadataProtoField::kInteger) return absl::StrCat(field.integer());
  if (kind == MetadataProtoField::kList) return index_text(metadata.integers(field.number));
  const std::string_view bytes = kind == MetadataProtoField::kPayload
                                     ? payload_bytes(Message(field.bytes()), payloads)
                                     : field.bytes();
  return bytes.empty() ? "" : quote(bytes);
}

struct OriginLeaf {
  ShapeIndex index;
  std::string text;
};

// The leaves are sorted, and share their first `depth` indices.
std::string origin_tree_text(std::span<const OriginLeaf> leaves, size_t depth) {
  if (leaves.empty()) return "()";
  if (leaves.front().index.size() == depth) return leaves.front().text;
  if (depth == limits::kNesting) throw Error("it is nested too deeply");
  std::string text = "(";
  for (int64_t element = 0; !leaves.empty(); ++element) {
    const auto is_inside = [&](const OriginLeaf& leaf) { return leaf.index[depth] == element; };
    const size_t count = std::ranges::find_if_not(leaves, is_inside) - leaves.begin();
    // An empty tuple has no leaf, and so leaves a gap.
    constexpr int64_t kWidestGap = 64;
    const int64_t next = leaves.front().index[depth];
    if (next < element || next > element + kWidestGap) throw Error("its indices form no tuple");
    text += (element > 0 ? ", " : "") + origin_tree_text(leaves.first(count), depth + 1);
    leaves = leaves.subspan(count);
  }
  return text + ")";
}

void write_origin_tree(MessageWriter& out, Cursor& cursor, ShapeIndex& index) {
  if (cursor.peek() == '(') {
    index.push_back(0);
    cursor.list('(', ')', [&] {
      write_origin_tree(out, cursor, index);
      ++index.back();
    });
    index.pop_back();
    return;
  }
  MessageWriter element;
  element.set_integers(OriginProto::kElementIndex, index);
  if (!cursor.eat("{}")) element.add(OriginProto::kElementArray, encode_original_array(cursor));
  out.add(OriginProto::kElements, element);
}

}  // namespace

std::string_view payload_bytes(Message payload, Payloads payloads) {
  if (!payload.has(PayloadProto::kId)) return payload.bytes(PayloadProto::kValue);
  const int64_t id = payload.integer(PayloadProto::kId);
  if (id < 0 || id >= std::ssize(payloads)) throw Error(absl::StrCat("there is no payload ", id));
  return payloads[id].encoded();
}

std::vector<std::pair<std::string_view, std::string_view>> fields_of(std::string_view text) {
  std::vector<std::pair<std::string_view, std::string_view>> fields;
  for_each_field(text, [&](std::string_view key, std::string_view value) {
    fields.emplace_back(key.substr(std::min(key.find_first_not_of(" \n"), key.size())), value);
  });
  return fields;
}

std::string metadata_text(Message metadata, Payloads payloads) {
  std::array<std::string, kMetadataProtoFields.size()> values;
  for (const Field& field : metadata) {
    const auto* known =
        std::ranges::find(kMetadataProtoFields, field.number, &MetadataProtoField::number);
    if (known == kMetadataProtoFields.end()) continue;
    values[known - kMetadataProtoFields.begin()] =
        metadata_value(metadata, field, known->kind, payloads);
  }
  std::string text = "{";
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i].empty()) continue;
    text.append(text.size() > 1 ? " " : "").append(kMetadataProtoFields[i].name);
    text.append("=").append(values[i]);
  }
  return text += '}';
}

// Older text has fields that XLA has since dropped from the message.
MessageWriter encode_metadata(std::string_view text) {
  MessageWriter out;
  for (const auto& [name, value] : fields_of(text)) {
    const auto* known = std::ranges::find(kMetadataProtoFields, name, &MetadataProtoField::name);
    if (known == kMetadataProtoFields.end()) continue;
    if (known->kind == MetadataProtoField::kInteger) {
      out.set(known->number, Cursor(value).integer());
    } else if (known->kind == MetadataProtoField::kList) {
      out.set_integers(known->number, Cursor(value).integer_list());
    } else if (known->kind == MetadataProtoField::kPayload) {
      out.add(known->number, MessageWriter().add(PayloadProto::kValue, unquote(value)));
    } else {
      out.set(known->number, unquote(value));
    }
  }
  return out;
}

std::string dictionary_text(Message dictionary) {
  std::string text = "{";
  for (const Message entry : dictionary.messages(kDictionaryEntries)) {
    const std::string_view key = entry.bytes(MapEntry::kKey);
    if (!std::ranges::all_of(key, is_name_part)) throw Error("a key is no word");
    text.append(text.size() > 1 ? "," : "").append(key).append("=");
    text += quote(entry.bytes(MapEntry::kValue));
  }
  return text += '}';
}

MessageWriter encode_dictionary(std::string_view text) {
  MessageWriter out;
  for (const auto& [key, value] : fields_of(text)) {
    out.add(kDictionaryEntries,
            MessageWriter().add(MapEntry::kKey, key).add(MapEntry::kValue, unquote(value)));
  }
  return out;
}

std::string statistics_text(Message statistics) {
  std::string text =
      absl::StrCat("{visualizing_index=", statistics.integer(StatisticsProto::kShownIndex));
  for (const Message each : statistics.messages(StatisticsProto::kStatistics)) {
    absl::StrAppendFormat(&text, ",%s=%g", each.bytes(StatisticsProto::kName),
                          each.real(StatisticsProto::kValue));
  }
  return text += '}';
}

MessageWriter encode_statistics(std::string_view text) {
  MessageWriter out;
  bool is_first = true;
  for (const auto& [name, value] : fields_of(text)) {
    if (std::exchange(is_first, false)) {
      out.set(StatisticsProto::kShownIndex, Cursor(value).integer());
      continue;
    }
    out.add(StatisticsProto::kStatistics, MessageWriter()
                                              .set(StatisticsProto::kName, name)
                                              .set_double(StatisticsProto::kValue, real_in(value)));
  }
  return out;
}

std::string accuracy_text(Message accuracy) {
  if (!accuracy.has(AccuracyProto::kTolerance)) {
    const int64_t mode = accuracy.integer(AccuracyProto::kMode);
    if (mode != 0 && mode != 1) throw Error("its mode is unknown");
    return mode == 0 ? "{mode=default}" : "{mode=highest}";
  }
  const Message tolerance = accuracy.message(AccuracyProto::kTolerance);
  return absl::StrFormat("{tolerance={atol=%s,rtol=%s,ulps=%d}}",
                         exact_text(tolerance.real(AccuracyProto::kAbsolute), /*is_float=*/false),
                         exact_text(tolerance.real(AccuracyProto::kRelative), /*is_float=*/false),
                         tolerance.integer(AccuracyProto::kUlps));
}

MessageWriter encode_accuracy(std::string_view text) {
  const auto [kind, value] = fields_of(text).front();
  if (kind == "mode") return MessageWriter().add(AccuracyProto::kMode, value == "highest" ? 1 : 0);
  const auto parts = fields_of(value);
  return MessageWriter().add(AccuracyProto::kTolerance,
                             MessageWriter()
                                 .set_double(AccuracyProto::kAbsolute, real_in(parts[0].second))
                                 .set_double(AccuracyProto::kRelative, real_in(parts[1].second))
                                 .set(AccuracyProto::kUlps, Cursor(parts[2].second).integer()));
}

std::string origin_text(Message origin) {
  if (origin.flag(OriginProto::kIsSyntheticCall)) return "{[synthetic_call]}";
  std::vector<OriginLeaf> leaves;
  for (const Message element : origin.messages(OriginProto::kElements)) {
    leaves.push_back({element.integers(OriginProto::kElementIndex),
                      element.has(OriginProto::kElementArray)
                          ? original_array_text(element.message(OriginProto::kElementArray))
                          : "{}"});
  }
  std::ranges::stable_sort(leaves, {}, &OriginLeaf::index);
  return "{" + origin_tree_text(leaves, 0) + "}";
}

MessageWriter encode_origin(std::string_view text) {
  MessageWriter out;
  Cursor cursor(text);
  cursor.expect('{');
  if (cursor.eat('[')) return out.set(OriginProto::kIsSyntheticCall, 1);
  ShapeIndex index;
  write_origin_tree(out, cursor, index);
  return out;
}

std::string original_array_text(Message array) {
  const Ints index = array.integers(OriginProto::kArrayIndex);
  return absl::StrCat("{", quote(array.bytes(OriginProto::kArrayName)),
                      index.empty() ? "" : " " + index_text(index), "}");
}

MessageWriter encode_original_array(Cursor& cursor) {
  MessageWriter out;
  cursor.expect('{');
  if (cursor.peek() == '"') out.set(OriginProto::kArrayName, unquote(cursor.quoted()));
  if (cursor.peek() == '{') out.set_integers(OriginProto::kArrayIndex, cursor.integer_list());
  cursor.expect('}');
  return out;
}

std::string exact_text(double value, bool is_float) {
  std::string text = absl::StrCat(value);
  const double read = real_in(text);
  if (is_float ? static_cast<float>(read) == static_cast<float>(value) : read == value) return text;
  return absl::StrFormat("%.*g", is_float ? 9 : 17, value);
}

double real_in(std::string_view text) {
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

}  // namespace hlod::proto
