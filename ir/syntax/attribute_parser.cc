#include "ir/syntax/attribute_parser.h"

#include <absl/container/inlined_vector.h>
#include <absl/strings/str_join.h>

#include <vector>

#include "ir/syntax/attributes/values.h"

namespace hlod {
namespace {

using namespace attribute_text;

Value read_keyword(Cursor& cursor, Attr key) {
  absl::InlinedVector<std::string_view, 20> names;
  for (const Keyword& keyword : keywords_of(key)) names.push_back(keyword.name);
  return {std::string(read_choice(cursor, {names.data(), names.size()}))};
}

Value read_keywords(Cursor& cursor, Attr key) {
  std::vector<std::string> words;
  cursor.list('{', '}', [&] { words.push_back(read_keyword(cursor, key).text); });
  return {"{" + absl::StrJoin(words, ",") + "}"};
}

Value read_value(Cursor& cursor, Attr key) {
  using enum AttributeForm;
  // clang-format off
  switch (info(key).form) {
    case kDictionary: return read_dictionary(cursor);
    case kDimLabels: return read_dim_labels(cursor);
    case kDomain: return read_domain(cursor);
    case kFlag: return read_flag(cursor);
    case kFlags: return read_flag_list(cursor);
    case kFloat: return read_float(cursor);
    case kInteger: return read_integer(cursor);
    case kIntegers: return read_integer_list(cursor);
    case kKeyword: return read_keyword(cursor, key);
    case kKeywords: return read_keywords(cursor, key);
    case kLiteral: return read_typed_literal(cursor);
    case kMetadata: return read_metadata(cursor);
    case kOrigin: return read_origin(cursor);
    case kOutputAliases: return read_output_aliases(cursor);
    case kPadding: return read_padding(cursor);
    case kPairs: return read_pairs(cursor);
    case kReplicaGroups: return read_replica_groups(cursor);
    case kResultAccuracy: return read_result_accuracy(cursor);
    case kShape: return read_shape(cursor);
    case kShapes: return read_shape_list(cursor);
    case kSharding: return read_sharding(cursor);
    case kSlice: return read_slice(cursor);
    case kSliceSizes: return read_slice_sizes(cursor);
    case kSparsity: return read_sparsity(cursor);
    case kStatistics: return read_statistics(cursor);
    case kString: return read_string(cursor);
    case kStringOrJson: return read_string_or_json(cursor);
    case kWindow: return read_window(cursor);
    case kAsWritten: break;
  }
  // clang-format on
  return {std::string(cursor.raw_value())};
}

}  // namespace

Attribute parse_attribute(Cursor& cursor, Attr key) {
  Value value = read_value(cursor, key);
  return {key, std::move(value.text), std::move(value.ints)};
}

Attribute parse_attribute(std::string_view value, Attr key) {
  Cursor cursor(value);
  Attribute attribute = parse_attribute(cursor, key);
  if (!cursor.at_end()) cursor.fail_expected("the end of the value");
  return attribute;
}

}  // namespace hlod
