// Attributes: the `key=value` pairs after an instruction's operands.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ir/core/shape.h"
#include "support/shared.h"

namespace hlod {

enum class Attr : uint8_t {
#define HLOD_ATTRIBUTE(id, ...) id,
#define HLOD_EDGE_ATTRIBUTE(id, name) id,
#include "ir/core/attributes.def"
  kOpaqueOpcode,  // The name of an opcode that we do not know. Not printed as an attribute.
  kUnknown,       // Its key or its value is new to us. Its text is the whole `key=value`.
};
inline constexpr int kAttributeCount = static_cast<int>(Attr::kUnknown) + 1;

// How a value is written.
// clang-format off
enum class AttributeForm : uint8_t {
  kInteger, kIntegers, kFlag, kFlags, kFloat, kString, kKeyword, kKeywords,
  kDictionary, kDimLabels, kDomain, kLiteral, kMetadata, kOrigin, kOutputAliases, kPadding, kPairs,
  kReplicaGroups, kResultAccuracy, kShape, kShapes, kSharding, kSlice, kSliceSizes, kSparsity,
  kStatistics, kStringOrJson, kWindow,
  kAsWritten,
};
// clang-format on

// A row of attributes.def.
struct AttributeInfo {
  std::string_view name;
  AttributeForm form = AttributeForm::kAsWritten;
  int proto_field = 0;
  std::string_view default_text;
  bool is_common = false;
};
const AttributeInfo& info(Attr key);

struct Keyword {
  std::string_view name;
  int number;
};
std::span<const Keyword> keywords_of(Attr key);

// Whether every opcode may have it, as with `metadata`.
inline bool is_common_attribute(Attr key) {
  return info(key).is_common || key == Attr::kControlPredecessors;
}
inline bool names_callees(Attr key) { return key >= Attr::kBody && key <= Attr::kTrueComputation; }
inline bool lists_callees(Attr key) {  // In braces.
  return key == Attr::kBranchComputations || key == Attr::kCalledComputations;
}

inline std::string_view name_of(Attr key) { return info(key).name; }
std::optional<Attr> attribute_named(std::string_view name);

// One immutable value, shared by the instructions that have it.
class Attribute {
 public:
  // `parse_attribute` and the makers in attribute_views.h keep `text` and `ints` in agreement.
  Attribute(Attr key, std::string text, Ints ints = {})
      : rep_(Rep{key, std::move(text), std::move(ints)}) {}

  Attr key() const { return rep_->key; }
  // The value as XLA prints it; a string has its quotes.
  const std::string& text() const { return rep_->text; }
  // Its numbers in a flat list: one for an integer, 0 or 1 for a flag. attribute_views.h
  // describes and decodes the structured ones.
  const Ints& ints() const { return rep_->ints; }

  friend bool operator==(const Attribute& a, const Attribute& b) {
    return a.rep_.get() == b.rep_.get() || (a.key() == b.key() && a.text() == b.text());
  }

 private:
  struct Rep {
    Attr key;
    std::string text;
    Ints ints;
  };
  Shared<Rep> rep_;
};

// The attributes of one instruction, ordered by key. Only kUnknown may repeat. Copies share the
// list until one of them changes it.
class Attributes {
 public:
  const Attribute* begin() const { return list_ ? list_->data() : nullptr; }
  const Attribute* end() const { return list_ ? list_->data() + list_->size() : nullptr; }
  bool empty() const { return begin() == end(); }

  const Attribute* find(Attr key) const {
    for (const Attribute& attribute : *this) {
      if (attribute.key() == key) return &attribute;
    }
    return nullptr;
  }
  bool has(Attr key) const { return find(key) != nullptr; }
  // The kUnknown that stands for `key`, whose value we do not know. `find(key)` is then null.
  const Attribute* find_unknown_value(Attr key) const;

  // Empty where the attribute is absent.
  const Ints& ints(Attr key) const;
  std::string_view text(Attr key) const;
  int64_t integer(Attr key, int64_t absent = 0) const;
  bool flag(Attr key, bool absent = false) const { return integer(key, absent ? 1 : 0) != 0; }

  void set(Attribute attribute);
  void erase(Attr key);

  friend bool operator==(const Attributes& a, const Attributes& b);

 private:
  Shared<absl::InlinedVector<Attribute, 3>> list_;
};

}  // namespace hlod
