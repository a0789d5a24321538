#include "ir/proto/attribute_reader.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "ir/core/attribute_views.h"
#include "ir/core/quoting.h"
#include "ir/proto/field_paths.h"
#include "ir/proto/literals.h"
#include "ir/proto/schema.h"
#include "ir/proto/unknowns.h"
#include "ir/syntax/attribute_defaults.h"
#include "ir/syntax/attribute_parser.h"
#include "ir/syntax/characters.h"
#include "ir/syntax/literal_text.h"
#include "support/error.h"

namespace hlod::proto {
namespace {

// Whether XLA prints the attribute even if its field has the default value, and so is absent.
bool prints_default_value(Opcode opcode, Attr key) {
  using enum Attr;
  return key == kLhsContractingDims || key == kRhsContractingDims || key == kReplicaGroups ||
         key == kLargest || key == kNumCarries || key == kApiVersion ||
         (key == kDimensions && opcode == Opcode::kBroadcast);
}

std::string keyword_name(Opcode opcode, Attr key, int64_t number) {
  for (const Keyword& keyword : keywords_of(key)) {
    const bool is_for_opcode = key != Attr::kAlgorithm || keyword.name.starts_with("rng_") ==
                                                              (opcode == Opcode::kRngBitGenerator);
    if (keyword.number == number && is_for_opcode) return std::string(keyword.name);
  }
  return numbered_name(kUnknownKeyword, number);
}

bool is_keyword(Attr key, std::string_view word) {
  return std::ranges::count(keywords_of(key), word, &Keyword::name) > 0;
}

template <typename Items, typename Text>
std::string braced_list(const Items& items, Text text_of) {
  const auto append = [&](std::string* out, const auto& item) { *out += text_of(item); };
  return "{" + absl::StrJoin(items, ",", append) + "}";
}

std::string typed_literal_text(const Literal& literal) {
  std::string text;
  if (!literal.shape().is_tuple()) {
    append_literal(text = literal.shape().text() + " ", literal);
    return text;
  }
  for (const Literal& element : literal.elements()) {
    text += (text.empty() ? "" : ",") + typed_literal_text(element);
  }
  return "(" + text + ")";
}

// An in-place collective-permute has as many slices of each array, and the field runs them
// together.
std::string slice_lists_text(IntSpan sizes, const Shape& input) {
  const std::span<const Shape> arrays = input.is_tuple() ? input.elements() : std::span(&input, 1);
  size_t ranks = 0;
  for (const Shape& array : arrays) ranks += array.rank();
  if (ranks == 0 || sizes.size() % ranks != 0) throw Error("they do not fit the operand");
  const size_t slices = sizes.size() / ranks;
  std::vector<IntSpan> lists;
  for (const Shape& array : arrays) {
    for (size_t i = 0; i < slices && array.rank() > 0; ++i) {
      lists.push_back(sizes.first(array.rank()));
      sizes = sizes.subspan(array.rank());
    }
  }
  return braced_list(lists, index_text);
}

bool is_common_field(int number) {
  return number == InstructionProto::kBackendConfigPayload ||
         std::ranges::any_of(common_attributes(),
                             [&](Attr key) { return info(key).proto_field == number; });
}

}  // namespace

Attributes AttributeReader::read(Opcode opcode, Message fields, const Shape& first_operand) {
  Attributes attributes;
  std::map<int, std::string> kept;
  const auto read_one = [&](AttributeRule rule) {
    const FieldPath path = field_path(opcode, rule.key);
    if (path.empty()) return;
    Message holder = fields;
    for (size_t i = 0; i + 1 < path.size(); ++i) holder = holder.message(path[i]);
    try {
      const auto attribute = read({opcode, rule, fields, holder, path.back(), first_operand});
      if (attribute) attributes.set(*attribute);
    } catch (const Error& error) {
      if (rule.required || !fields.has(path.front())) {
        throw Error(absl::StrFormat("its %s is not valid: %s", name_of(rule.key), error.what()));
      }
      kept[path.front()];
    }
  };
  for (const AttributeRule rule : info(opcode).attributes) read_one(rule);
  for (const Attr key : common_attributes()) read_one(key);

  for (const Field& field : fields) {
    const bool is_unknown = opcode == Opcode::kOpaque ? !is_common_field(field.number)
                                                      : field.number > InstructionProto::kLastKnown;
    if (kept.contains(field.number) || (is_unknown && !field.has_default_value())) {
      kept[field.number] += field.encoded;
    }
  }
  for (const auto& [number, encoded] : kept) {
    attributes.set({Attr::kUnknown, numbered_name(kUnknownField, number) + "=" + quote(encoded)});
  }
  return attributes;
}

std::optional<Attribute> AttributeReader::read(const Source& source) {
  const Attr key = source.rule.key;
  if (key == Attr::kBackendConfig) return read_backend_config(source);
  const std::optional<std::string> text = text_of(source);
  if (!text) return std::nullopt;
  const AttributeForm form = info(key).form;
  if (form == AttributeForm::kKeyword && !is_keyword(key, *text)) {
    if (text->empty() || !std::ranges::all_of(*text, is_name_part)) throw Error("it is no word");
    return Attribute(Attr::kUnknown, absl::StrFormat("%s=%s", name_of(key), *text));
  }
  // The parser would round the first two to six digits, and leave the third as it is.
  const bool is_final = form == AttributeForm::kFloat || form == AttributeForm::kResultAccuracy ||
                        form == AttributeForm::kMetadata;
  Attribute attribute = is_final ? Attribute(key, *text) : parse_attribute(*text, key);
  const bool is_topk_flag = key == Attr::kIsStable && source.opcode == Opcode::kTopk;
  if (attribute.text() == (is_topk_flag ? "true" : info(key).default_text)) return std::nullopt;
  return attribute;
}

// A payload may be large, and shared by many instructions.
std::optional<Attribute> AttributeReader::read_backend_config(const Source& source) {
  const Message payload = source.holder.message(InstructionProto::kBackendConfigPayload);
  const std::string_view config = payload.encoded().empty() ? source.holder.bytes(source.number)
                                                            : payload_bytes(payload, payloads_);
  if (config.empty()) return std::nullopt;
  const auto parse = [&] { return parse_attribute(quote(config), Attr::kBackendConfig); };
  if (!payload.has(PayloadProto::kId)) return parse();
  const int64_t id = payload.integer(PayloadProto::kId);
  auto found = configs_in_payloads_.find(id);
  if (found == configs_in_payloads_.end()) found = configs_in_payloads_.emplace(id, parse()).first;
  return found->second;
}

// None if the instruction does not have the attribute.
std::optional<std::string> AttributeReader::text_of(const Source& source) {
  using enum Attr;
  using In = InstructionProto;
  const Attr key = source.rule.key;
  const Message holder = source.holder;
  const int number = source.number;
  const auto above = [](int64_t least, int64_t value) {
    return value > least ? std::optional(absl::StrCat(value)) : std::nullopt;
  };
  switch (key) {
    case kChannelId:
      return above(0, std::max(holder.integer(number), holder.integer(In::kAllReduceId)));
    case kBatchGroupCount:
    case kFeatureGroupCount:
      return above(1, holder.integer(number));
    case kCrossProgramPrefetchIndex:
      if (!holder.has(number) && holder.flag(In::kIsCrossProgramPrefetch)) return "0";
      break;
    case kIsAssociative:  // Unspecified, true or false.
      if (!holder.flag(number)) return std::nullopt;
      return holder.integer(number) == 1 ? "true" : "false";
    case kOperandLayoutConstraints:
      if (!holder.flag(In::kConstrainLayout)) return std::nullopt;
      return message_text(source);
    case kOperandPrecision:
      if (const Ints all = holder.integers(number); std::ranges::count(all, 0) == std::ssize(all)) {
        return std::nullopt;
      }
      break;
    case kType:
      if (holder.bytes(number) == default_comparison(source.first_operand.type())) {
        return std::nullopt;
      }
      break;
    case kWindow:
      if (source.opcode != Opcode::kCustomCall && holder.bytes(number).empty()) return std::nullopt;
      break;
    default:
      break;
  }
  if (!holder.has(number) && !source.rule.required && !prints_default_value(source.opcode, key)) {
    return std::nullopt;
  }

  const auto flag_text = [](int64_t value) { return std::string(value != 0 ? "true" : "false"); };
  const auto keyword = [&](int64_t value) { return keyword_name(source.opcode, key, value); };
  switch (info(key).form) {
    case AttributeForm::kInteger: {
      const Ints values = holder.integers(number);  // Two of them stand in `dimensions`.
      return absl::StrCat(values.empty() ? 0 : values.back());
    }
    case AttributeForm::kSliceSizes:
      if (source.opcode != Opcode::kGather) {
        return slice_lists_text(holder.integers(number), source.first_operand);
      }
      [[fallthrough]];
    case AttributeForm::kIntegers:
      return index_text(holder.integers(number));
    case AttributeForm::kFlag:
      return flag_text(holder.integer(number));
    case AttributeForm::kFlags:
      return braced_list(holder.integers(number), flag_text);
    case AttributeForm::kFloat:
      return exact_text(holder.real(number), /*is_float=*/true);
    case AttributeForm::kString:
      return quote(holder.bytes(number));
    case AttributeForm::kKeyword:
      if (keywords_of(key).front().number < 0) return std::string(holder.bytes(number));
      return keyword(holder.integer(number));
    case AttributeForm::kKeywords:
      return braced_list(holder.integers(number), keyword);
    default:
      return message_text(source);
  }
}

std::string AttributeReader::message_text(const Source& source) {
  using enum AttributeForm;
  const Message holder = source.holder;
  const Message value = holder.message(source.number);
  const auto each = [&](auto text_of_one) {
    return braced_list(holder.messages(source.number), text_of_one);
  };
  const auto shape_text = [&](Message shape) { return shapes_.read(shape).text(); };
  // clang-format off
  switch (info(source.rule.key).form) {
    case kDictionary: return dictionary_text(value);
    case kDimLabels: return dim_labels_text(value);
    case kMetadata: return metadata_text(value, payloads_);
    case kOrigin: return origin_text(value);
    case kPadding: return padding_text(value);
    case kReplicaGroups: return replica_groups_text(holder);
    case kResultAccuracy: return accuracy_text(value);
    case kShape: return shape_text(value);
    case kShapes: return each(shape_text);
    case kSharding: return sharding_text(value, payloads_);
    case kSlice: return slice_text(holder.messages(source.number));
    case kSparsity: return sparsity_text(value);
    case kStatistics: return statistics_text(value);
    case kWindow: return window_text(value);
    // clang-format on
    case kDomain:
      return absl::StrFormat(
          "{kind=\"sharding\", entry=%s, exit=%s}", sharding_text(value, payloads_),
          sharding_text(holder.message(InstructionProto::kDomainExit), payloads_));
    case kLiteral:
      return typed_literal_text(read_literal(value, literal_shape(value, shapes_), shapes_));
    case kOutputAliases:
      return each([](Message message) {
        const OutputAlias alias = read_alias(message);
        return absl::StrFormat("%s: (%d, %s)", index_text(alias.output_index), alias.operand,
                               index_text(alias.operand_index));
      });
    case kPairs:
      return each([](Message pair) {
        return index_text(Ints{pair.integer(PairProto::kSource), pair.integer(PairProto::kTarget)});
      });
    default:
      throw NoProtoForm("the attribute", name_of(source.rule.key));
  }
}

}  // namespace hlod::proto
