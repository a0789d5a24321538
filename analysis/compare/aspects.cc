#include "analysis/compare/aspects.h"

#include <absl/strings/str_cat.h>

#include <functional>
#include <map>
#include <string_view>
#include <utility>

#include "ir/syntax/literal_text.h"

namespace hlod {
namespace {

bool only_describes(Attr key) {
  return key == Attr::kMetadata || key == Attr::kOrigin || key == Attr::kStatistics;
}

// XLA numbers channels as it goes, like instructions.
std::string_view compared_text(const Attribute& attribute) {
  return attribute.key() == Attr::kChannelId ? "given" : std::string_view(attribute.text());
}

uint64_t hash_of(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

uint64_t hash_of(const Literal& literal) {
  const auto* bytes = reinterpret_cast<const char*>(literal.bytes().data());
  uint64_t hash = mix(hash_of({bytes, literal.bytes().size()}), hash_of(literal.written_text()));
  for (const Literal& element : literal.elements()) hash = mix(hash, hash_of(element));
  return hash;
}

std::string brief_value(const Literal& literal) {
  constexpr size_t kMostBytesShown = 32;
  if (!literal.shape().is_array() || literal.bytes().size() > kMostBytesShown) return "{...}";
  std::string text;
  append_literal(text, literal);
  return text;
}

void add_attribute_changes(const Attributes& before, const Attributes& after,
                           std::vector<Change>& changes) {
  if (before == after) return;
  std::map<std::string_view, std::pair<std::string_view, std::string_view>> values;
  for (const bool is_after : {false, true}) {
    for (const Attribute& attribute : is_after ? after : before) {
      if (only_describes(attribute.key())) continue;
      std::string_view name = name_of(attribute.key()), text = compared_text(attribute);
      if (attribute.key() == Attr::kUnknown) name = text.substr(0, text.find('='));
      (is_after ? values[name].second : values[name].first) = text;
    }
  }
  for (const auto& [name, texts] : values) {
    if (texts.first == texts.second) continue;
    const bool is_sharding = name == name_of(Attr::kSharding);
    changes.push_back({is_sharding ? "sharding" : "attribute", std::string(is_sharding ? "" : name),
                       std::string(texts.first), std::string(texts.second)});
  }
}

}  // namespace

std::vector<Change> changes_between(const Instruction& before, const Instruction& after) {
  std::vector<Change> changes;
  if (before.opcode != after.opcode) {
    changes.push_back(
        {"opcode", "", std::string(name_of(before.opcode)), std::string(name_of(after.opcode))});
  } else if (before.parameter_number != after.parameter_number) {
    changes.push_back({"attribute", "parameter number", absl::StrCat(before.parameter_number),
                       absl::StrCat(after.parameter_number)});
  } else if (before.literal && after.literal &&
             hash_of(*before.literal) != hash_of(*after.literal)) {
    changes.push_back({"value", "", brief_value(*before.literal), brief_value(*after.literal)});
  }
  if (before.shape != after.shape) {
    const bool is_layout = before.shape.text_without_layout() == after.shape.text_without_layout();
    changes.push_back(
        {is_layout ? "layout" : "shape", "", before.shape.text(), after.shape.text()});
  }
  add_attribute_changes(before.attributes, after.attributes, changes);
  return changes;
}

uint64_t label_of(const Instruction& instruction) {
  uint64_t label = mix(static_cast<uint64_t>(instruction.opcode), instruction.shape.hash());
  for (const Attribute& attribute : instruction.attributes) {
    if (only_describes(attribute.key())) continue;
    label += mix(static_cast<uint64_t>(attribute.key()), hash_of(compared_text(attribute)));
  }
  return instruction.literal ? mix(label, hash_of(*instruction.literal)) : label;
}

uint64_t mix(uint64_t a, uint64_t b) {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  const auto stir = [](uint64_t x) { return (x ^ (x >> 29)) * kOdd; };
  return stir(stir(stir(a + kOdd) + b));
}

}  // namespace hlod
