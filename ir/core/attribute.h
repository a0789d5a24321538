// Attributes: the `key=value` pairs after an instruction's operands.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ir/core/shape.h"
#include "support/shared.h"

namespace hlod {

// Named as in the text.
// clang-format off
enum class Attr : uint8_t {
  kAlgorithm, kApiVersion, kAsyncExecutionThread, kBackendConfig, kBatchGroupCount, kChannelId,
  kCollapsedSliceDims, kConstrainLayout, kCrossProgramPrefetchIndex, kCustomCallHasSideEffect,
  kCustomCallTarget, kDelta, kDimLabels, kDimensions, kDirection, kDistribution, kDomain,
  kDynamicSliceSizes, kEpsilon, kExponentBits, kFeatureGroupCount, kFeatureIndex, kFftLength,
  kFftType, kFrontendAttributes, kIndex, kIndexVectorDim, kIndicesAreSorted, kInfeedConfig,
  kInferredDimension, kInputBatchingDims, kInsertedWindowDims, kIotaDimension, kIsAssociative,
  kIsComposite, kIsHostTransfer, kIsReverse, kIsStable, kK, kKind, kLargest, kLeftSide,
  kLhsBatchDims, kLhsContractingDims, kLhsRaggedDims, kLiteral, kLower, kMantissaBits, kMetadata,
  kMode, kOffsetDims, kOperandBatchingDims, kOperandLayoutConstraints, kOperandPrecision, kOrigin,
  kOutfeedConfig, kOutfeedShape, kOutputToOperandAliasing, kPadding, kPaddingType,
  kParameterReplication, kReplicaGroups, kResultAccuracy, kRhsBatchDims, kRhsContractingDims,
  kRhsGroupDims, kScatterDimsToOperandDims, kScatterIndicesBatchingDims, kSchedule, kSharding,
  kSlice, kSliceSizes, kSourceTargetPairs, kStartIndexMap, kStartIndicesBatchingDims, kStatistics,
  kTransposeA, kType, kUniqueIndices, kUnitDiagonal, kUpdateWindowDims, kUseGlobalDeviceIds,
  kWindow,
  // These name computations or instructions, so an instruction holds them as edges.
  kBody, kBranchComputations, kCalledComputations, kCalls, kCondition, kFalseComputation, kScatter,
  kSelect, kToApply, kTrueComputation, kControlPredecessors,
  kOpaqueOpcode,  // The name of an opcode that we do not know. Not printed as an attribute.
  kUnknown,       // Its text is the whole `key=value`, as written.
};
// clang-format on
inline bool names_callees(Attr key) { return key >= Attr::kBody && key <= Attr::kTrueComputation; }
inline bool lists_callees(Attr key) {  // In braces.
  return key == Attr::kBranchComputations || key == Attr::kCalledComputations;
}

std::string_view name_of(Attr key);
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
