#include "ir/syntax/attribute_parser.h"

#include <absl/strings/str_join.h>

#include <array>
#include <vector>

#include "ir/syntax/attributes/values.h"

namespace hlod {
namespace {

using namespace attribute_text;
using Reader = Value (*)(Cursor&);

template <typename... Words>
constexpr std::array<std::string_view, sizeof...(Words)> words(Words... list) {
  return {list...};
}

// A dot's and a random generator's share the key.
constexpr auto kAlgorithms = words(
    "unset", "dot_any_f8_any_f8_f32", "dot_any_f8_any_f8_f32_fast_accum", "dot_f16_f16_f16",
    "dot_f16_f16_f32", "dot_bf16_bf16_bf16", "dot_bf16_bf16_f32", "dot_bf16_bf16_f32_x3",
    "dot_bf16_bf16_f32_x6", "dot_bf16_bf16_f32_x9", "dot_tf32_tf32_f32", "dot_tf32_tf32_f32_x3",
    "dot_f32_f32_f32", "dot_f64_f64_f64", "rng_default", "rng_three_fry", "rng_philox");
constexpr auto kApiVersions =
    words("API_VERSION_ORIGINAL", "API_VERSION_STATUS_RETURNING",
          "API_VERSION_STATUS_RETURNING_UNIFIED", "API_VERSION_TYPED_FFI");
constexpr auto kComparisonTypes = words("FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED");
constexpr auto kDirections = words("EQ", "NE", "LT", "LE", "GT", "GE");
constexpr auto kDistributions = words("rng_uniform", "rng_normal");
constexpr auto kFftTypes = words("FFT", "IFFT", "RFFT", "IRFFT");
constexpr auto kFusionKinds = words("kLoop", "kInput", "kOutput", "kCustom");
constexpr auto kGroupModes =
    words("cross_replica", "cross_partition", "cross_replica_and_partition", "flattened_id");
constexpr auto kPaddingTypes = words("PADDING_INVALID", "PADDING_VALID", "PADDING_SAME");
constexpr auto kPrecisions = words("default", "high", "highest", "packed_nibble");
constexpr auto kSchedules = words("SCHEDULE_NONE", "SCHEDULE_LATEST", "SCHEDULE_EARLIEST");
constexpr auto kTransposes = words("TRANSPOSE_INVALID", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT");

template <const auto& kChoices>
Value read_one_of(Cursor& cursor) {
  return {std::string(read_choice(cursor, kChoices))};
}

Value read_precisions(Cursor& cursor) {
  std::vector<std::string> precisions;
  cursor.list('{', '}', [&] { precisions.emplace_back(read_choice(cursor, kPrecisions)); });
  return {"{" + absl::StrJoin(precisions, ",") + "}"};
}

Value read_as_written(Cursor& cursor) { return {std::string(cursor.raw_value())}; }

Reader reader_of(Attr key) {
  using enum Attr;
  // clang-format off
  switch (key) {
    case kBatchGroupCount: case kChannelId: case kCrossProgramPrefetchIndex: case kDelta:
    case kExponentBits: case kFeatureGroupCount: case kFeatureIndex: case kIndex:
    case kIndexVectorDim: case kInferredDimension: case kIotaDimension: case kK: case kMantissaBits:
      return read_integer;
    case kCollapsedSliceDims: case kDimensions: case kDynamicSliceSizes: case kFftLength:
    case kInputBatchingDims: case kInsertedWindowDims: case kLhsBatchDims: case kLhsContractingDims:
    case kLhsRaggedDims: case kOffsetDims: case kOperandBatchingDims: case kRhsBatchDims:
    case kRhsContractingDims: case kRhsGroupDims: case kScatterDimsToOperandDims:
    case kScatterIndicesBatchingDims: case kStartIndexMap: case kStartIndicesBatchingDims:
    case kUpdateWindowDims:
      return read_integer_list;
    case kConstrainLayout: case kCustomCallHasSideEffect: case kIndicesAreSorted:
    case kIsAssociative: case kIsComposite: case kIsHostTransfer: case kIsReverse: case kIsStable:
    case kLargest: case kLeftSide: case kLower: case kUniqueIndices: case kUnitDiagonal:
    case kUseGlobalDeviceIds:
      return read_flag;
    case kAsyncExecutionThread: case kCustomCallTarget: case kInfeedConfig: case kOutfeedConfig:
      return read_string;
    case kAlgorithm: return read_one_of<kAlgorithms>;
    case kApiVersion: return read_one_of<kApiVersions>;
    case kBackendConfig: return read_string_or_json;
    case kDimLabels: return read_dim_labels;
    case kDirection: return read_one_of<kDirections>;
    case kDistribution: return read_one_of<kDistributions>;
    case kDomain: return read_domain;
    case kEpsilon: return read_float;
    case kFftType: return read_one_of<kFftTypes>;
    case kFrontendAttributes: return read_dictionary;
    case kKind: return read_one_of<kFusionKinds>;
    case kLiteral: return read_typed_literal;
    case kMetadata: return read_metadata;
    case kMode: return read_one_of<kGroupModes>;
    case kOperandLayoutConstraints: return read_shape_list;
    case kOperandPrecision: return read_precisions;
    case kOrigin: return read_origin;
    case kOutfeedShape: return read_shape;
    case kOutputToOperandAliasing: return read_output_aliases;
    case kPadding: return read_padding;
    case kPaddingType: return read_one_of<kPaddingTypes>;
    case kParameterReplication: return read_flag_list;
    case kReplicaGroups: return read_replica_groups;
    case kResultAccuracy: return read_result_accuracy;
    case kSchedule: return read_one_of<kSchedules>;
    case kSharding: return read_sharding;
    case kSlice: return read_slice;
    case kSliceSizes: return read_slice_sizes;
    case kSourceTargetPairs: return read_pairs;
    case kStatistics: return read_statistics;
    case kTransposeA: return read_one_of<kTransposes>;
    case kType: return read_one_of<kComparisonTypes>;
    case kWindow: return read_window;
    default: return read_as_written;
  }
  // clang-format on
}

}  // namespace

Attribute parse_attribute(Cursor& cursor, Attr key) {
  Value value = reader_of(key)(cursor);
  return {key, std::move(value.text), std::move(value.ints)};
}

Attribute parse_attribute(std::string_view value, Attr key) {
  Cursor cursor(value);
  Attribute attribute = parse_attribute(cursor, key);
  if (!cursor.at_end()) cursor.fail_expected("the end of the value");
  return attribute;
}

bool is_common_attribute(Attr key) {
  using enum Attr;
  return key == kMetadata || key == kBackendConfig || key == kFrontendAttributes ||
         key == kSharding || key == kControlPredecessors || key == kOrigin || key == kStatistics;
}

}  // namespace hlod
