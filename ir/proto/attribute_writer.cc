#include "ir/proto/attribute_writer.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "ir/core/attribute_views.h"
#include "ir/core/quoting.h"
#include "ir/core/scan_inputs.h"
#include "ir/proto/field_paths.h"
#include "ir/proto/literals.h"
#include "ir/proto/schema.h"
#include "ir/proto/unknowns.h"
#include "ir/proto/values.h"
#include "ir/syntax/attribute_defaults.h"
#include "ir/syntax/attribute_parser.h"
#include "ir/syntax/cursor.h"
#include "ir/syntax/literal_text.h"
#include "ir/syntax/shape_parser.h"

namespace hlod::proto {
namespace {

// A message whose inner messages several attributes write to.
struct FieldTree {
  MessageWriter own;
  std::map<int, FieldTree> inner;

  MessageWriter& holder(const FieldPath& path) {
    FieldTree* tree = this;
    for (size_t i = 0; i + 1 < path.size(); ++i) tree = &tree->inner[path[i]];
    return tree->own;
  }
  std::string take() {
    for (auto& [number, tree] : inner) own.add(number, tree.take());
    return own.take();
  }
};

// What an attribute that the text leaves out means, where an absent field means something else.
std::string value_when_absent(const Module& module, InstructionId id, Attr key) {
  using enum Attr;
  const Instruction& instruction = module[id];
  switch (key) {
    case kApiVersion:
    case kBatchGroupCount:
    case kFeatureGroupCount:
      return std::string(info(key).default_text);
    case kIsStable:
      return instruction.opcode == Opcode::kTopk ? "true" : "";
    case kNumCarries:
      return std::to_string(std::ssize(instruction.operands) -
                            scan_input_count(module, instruction));
    case kWindow:
      return instruction.opcode == Opcode::kCustomCall ? "" : "{}";
    default:
      return implied_value(module, id, key);
  }
}

int64_t keyword_number(Attr key, std::string_view word) {
  const std::span<const Keyword> keywords = keywords_of(key);
  const auto known = std::ranges::find(keywords, word, &Keyword::name);
  if (known != keywords.end()) return known->number;
  if (const std::optional<int64_t> number = number_in_name(kUnknownKeyword, word)) return *number;
  throw NoProtoForm(name_of(key), word);
}

void write_keyword(MessageWriter& out, int number, Attr key, std::string_view word) {
  if (keywords_of(key).front().number < 0) {
    out.set(number, word);
  } else {
    out.set(number, keyword_number(key, word));
  }
}

// `f32[2] {1, 2}`, or a tuple of such.
Literal parse_typed_literal(Cursor& cursor) {
  if (cursor.peek() != '(') {
    const Shape shape = parse_shape(cursor);
    return parse_literal(cursor, shape);
  }
  std::vector<Literal> elements;
  cursor.list('(', ')', [&] { elements.push_back(parse_typed_literal(cursor)); });
  return Literal::tuple(std::move(elements));
}

void write_unknown(FieldTree& fields, Opcode opcode, std::string_view text) {
  const std::string_view name = text.substr(0, text.find('='));
  const std::string_view value = text.substr(std::min(name.size() + 1, text.size()));
  if (number_in_name(kUnknownField, name)) {
    const std::string encoded = unquote(value);
    for (const Field& field : Message(encoded)) fields.own.append(field.encoded);
    return;
  }
  const Attr key = attribute_named(name).value_or(Attr::kUnknown);
  if (opcode == Opcode::kOpaque && names_callees(key)) return;  // They are edges too.
  const FieldPath path = field_path(opcode, key);
  if (path.empty() || !info(opcode).has_attribute(key) ||
      info(key).form != AttributeForm::kKeyword) {
    throw NoProtoForm("the attribute", name);
  }
  write_keyword(fields.holder(path), path.back(), key, value);
}

}  // namespace

void AttributeWriter::write(MessageWriter& out, const Module& module, InstructionId id) {
  const Instruction& instruction = module[id];
  if (has_defaults_from_shapes(instruction.opcode) || instruction.opcode == Opcode::kScan) {
    out.append(encode(module, id));
    return;
  }
  const std::pair key(instruction.attributes.begin(), instruction.opcode);
  auto found = encoded_.find(key);
  if (found == encoded_.end()) found = encoded_.emplace(key, encode(module, id)).first;
  out.append(found->second);
}

std::string AttributeWriter::encode(const Module& module, InstructionId id) {
  const Opcode opcode = module[id].opcode;
  Attributes attributes = module[id].attributes;
  for (const AttributeRule rule : info(opcode).attributes) {
    if (attributes.has(rule.key) || attributes.find_unknown_value(rule.key) != nullptr) continue;
    const std::string value = value_when_absent(module, id, rule.key);
    if (!value.empty()) attributes.set(parse_attribute(value, rule.key));
  }
  FieldTree fields;
  for (const Attribute& attribute : attributes) {
    if (attribute.key() == Attr::kUnknown) {
      write_unknown(fields, opcode, attribute.text());
    } else if (const FieldPath path = field_path(opcode, attribute.key()); !path.empty()) {
      write_value(fields.holder(path), path.back(), attributes, attribute.key());
    }
  }
  return fields.take();
}

void AttributeWriter::write_value(MessageWriter& out, int number, const Attributes& attributes,
                                  Attr key) {
  using enum AttributeForm;
  using In = InstructionProto;
  const std::string_view text = attributes.text(key);
  const Ints& ints = attributes.ints(key);
  Cursor cursor(text);
  // clang-format off
  switch (info(key).form) {
    case kDictionary: out.add(number, encode_dictionary(text)); break;
    case kDimLabels: out.add(number, encode_dim_labels(attributes)); break;
    case kFlags: case kIntegers: out.set_integers(number, ints); break;
    case kFloat: out.set_float(number, static_cast<float>(real_in(text))); break;
    case kKeyword: write_keyword(out, number, key, text); break;
    case kMetadata: out.add(number, encode_metadata(text)); break;
    case kOrigin: out.add(number, encode_origin(text)); break;
    case kPadding: out.add(number, encode_padding(attributes)); break;
    case kReplicaGroups: write_replica_groups(out, attributes); break;
    case kResultAccuracy: out.add(number, encode_accuracy(text)); break;
    case kSharding: out.add(number, encode_sharding(text)); break;
    case kSparsity: out.add(number, encode_sparsity(attributes)); break;
    case kStatistics: out.add(number, encode_statistics(text)); break;
    case kString: case kStringOrJson: out.set(number, unquote(text)); break;
    case kWindow: out.add(number, encode_window(attributes)); break;
    // clang-format on
    case kFlag:  // Even if false, which for some is not the default.
      out.add(number, key == Attr::kIsAssociative ? 2 - ints[0] : ints[0]);
      break;
    case kInteger:
      if (number != In::kDimensions) {
        out.add(number, ints[0]);
      } else if (text != info(key).default_text) {
        out.set_integers(number, ints);
      }
      break;
    case kKeywords: {
      Ints numbers;
      cursor.list('{', '}', [&] { numbers.push_back(keyword_number(key, cursor.word())); });
      out.set_integers(number, numbers);
      break;
    }
    case kDomain:
      for (const auto& [side, sharding] : fields_of(text)) {
        if (side == "kind") continue;
        out.add(side == "entry" ? In::kDomainEntry : In::kDomainExit, encode_sharding(sharding));
      }
      break;
    case kLiteral: {
      const Literal literal = parse_typed_literal(cursor);
      if (literal.is_elided()) throw Error("the text leaves out the value of its literal");
      out.add(number, encode_literal(literal, shapes_));
      break;
    }
    case kOutputAliases:
      for (const OutputAlias& alias : output_aliases_of(attributes)) {
        out.add(number, encode_alias(alias));
      }
      break;
    case kPairs:
      for (const Ints& pair : int_lists_of(attributes, key)) {
        out.add(number,
                MessageWriter().set(PairProto::kSource, pair[0]).set(PairProto::kTarget, pair[1]));
      }
      break;
    case kShapes:
      out.set(In::kConstrainLayout, 1);
      [[fallthrough]];
    case kShape:
      for (const Shape& shape : shapes_of(attributes, key)) out.add(number, shapes_.encode(shape));
      break;
    case kSlice:
      for (const SliceDimension dimension : slice_of(attributes)) {
        out.add(number, encode_slice_dimension(dimension));
      }
      break;
    case kSliceSizes:
      for (const Ints& sizes : int_lists_of(attributes, key)) out.set_integers(number, sizes);
      break;
    case kAsWritten:
      throw NoProtoForm("the attribute", name_of(key));
  }
}

}  // namespace hlod::proto
