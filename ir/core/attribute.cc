#include "ir/core/attribute.h"

#include <algorithm>
#include <array>
#include <vector>

#include "support/text_hash.h"

namespace hlod {
namespace {

constexpr std::array<AttributeInfo, kAttributeCount> kAttributeRows = {{
#define HLOD_ATTRIBUTE(id, name, form, field, usual) {name, AttributeForm::form, field, usual},
#define HLOD_COMMON_ATTRIBUTE(id, name, form, field, usual) \
  {name, AttributeForm::form, field, usual, true},
#define HLOD_EDGE_ATTRIBUTE(id, name) {name},
#include "ir/core/attributes.def"
    {"opcode"},
    {"unknown"},
}};

}  // namespace

const AttributeInfo& info(Attr key) { return kAttributeRows[static_cast<size_t>(key)]; }

std::span<const Keyword> keywords_of(Attr key) {
  static const auto kByKey = [] {
    std::array<std::vector<Keyword>, kAttributeCount> by_key;
#define HLOD_KEYWORD(attribute, word, number) \
  by_key[static_cast<size_t>(Attr::attribute)].push_back({word, number});
#include "ir/core/attributes.def"
    return by_key;
  }();
  return kByKey[static_cast<size_t>(key)];
}

std::optional<Attr> attribute_named(std::string_view name) {
  static const auto kByName = [] {
    TextMap<std::string_view, Attr> by_name;
    for (size_t i = 0; i <= static_cast<size_t>(Attr::kControlPredecessors); ++i) {
      by_name.emplace(kAttributeRows[i].name, static_cast<Attr>(i));
    }
    return by_name;
  }();
  const auto found = kByName.find(name);
  return found == kByName.end() ? std::nullopt : std::optional(found->second);
}

const Attribute* Attributes::find_unknown_value(Attr key) const {
  for (const Attribute& attribute : *this) {
    if (attribute.key() != Attr::kUnknown) continue;
    const std::string_view text = attribute.text();
    if (text.substr(0, text.find('=')) == name_of(key)) return &attribute;
  }
  return nullptr;
}

const Ints& Attributes::ints(Attr key) const {
  static const Ints kNone;
  const Attribute* attribute = find(key);
  return attribute ? attribute->ints() : kNone;
}

std::string_view Attributes::text(Attr key) const {
  const Attribute* attribute = find(key);
  return attribute ? std::string_view(attribute->text()) : std::string_view();
}

int64_t Attributes::integer(Attr key, int64_t absent) const {
  const Ints& values = ints(key);
  return values.empty() ? absent : values.front();
}

void Attributes::set(Attribute attribute) {
  const Attr key = attribute.key();
  auto& list = list_.unshared();
  if (key != Attr::kUnknown && !list.empty() && list.back().key() == Attr::kUnknown) {
    if (const Attribute* old = find_unknown_value(key))
      list.erase(list.begin() + (old - list.data()));
  }
  const auto after = std::ranges::upper_bound(list, key, {}, &Attribute::key);
  if (after != list.begin() && after[-1].key() == key && key != Attr::kUnknown) {
    after[-1] = std::move(attribute);
  } else {
    list.insert(after, std::move(attribute));
  }
}

void Attributes::erase(Attr key) {
  if (!has(key)) return;
  auto& list = list_.unshared();
  list.erase(std::ranges::lower_bound(list, key, {}, &Attribute::key),
             std::ranges::upper_bound(list, key, {}, &Attribute::key));
}

bool operator==(const Attributes& a, const Attributes& b) { return std::ranges::equal(a, b); }

}  // namespace hlod
