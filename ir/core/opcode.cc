#include "ir/core/opcode.h"

#include <array>

#include "support/text_hash.h"

namespace hlod {
namespace {

using enum Attr;
using enum OpcodeInfo::Trait;
using Rules = std::vector<AttributeRule>;
constexpr int kAny = OpcodeInfo::kVariadic;

constexpr AttributeRule need(Attr key) { return {key, true}; }

// In the order of `Opcode`. Where older HLO has no token operand, the arity is left to the
// verifier.
std::array<OpcodeInfo, kOpcodeCount> make_table() {
  // clang-format off
  const Rules accuracy = {{kResultAccuracy}};
  const Rules dimensions = {need(kDimensions)};
  const Rules batch_norm = {need(kEpsilon), need(kFeatureIndex)};
  const Rules transfer = {{kChannelId}, {kIsHostTransfer}};
  const Rules async_step = {{kAsyncExecutionThread}, {kCalls}};
  const Rules permute = {{kChannelId}, need(kSourceTargetPairs), {kSliceSizes}};
  const Rules all_gather = {{kChannelId}, {kReplicaGroups}, {kConstrainLayout}, need(kDimensions),
                            {kUseGlobalDeviceIds}};
  const Rules all_reduce = {{kChannelId}, {kReplicaGroups}, {kConstrainLayout},
                            {kUseGlobalDeviceIds}, {kMode}, need(kToApply)};
  const Rules dot = {{kLhsBatchDims}, {kLhsContractingDims}, {kRhsBatchDims}, {kRhsContractingDims},
                     {kOperandPrecision}, {kAlgorithm}};
  return std::to_array<OpcodeInfo>({
      {"abs", 1, kElementwise, {}},
      {"acos", 1, kElementwise, accuracy},
      {"acosh", 1, kElementwise, accuracy},
      {"add", 2, kElementwise | kCommutative, {}},
      {"add-dependency", 2, 0, {}},
      {"after-all", kAny, 0, {}},
      {"all-gather", kAny, kCollective, all_gather},
      {"all-gather-done", 1, kCollective | kSideEffect, {}},
      {"all-gather-start", kAny, kCollective | kSideEffect, all_gather},
      {"all-reduce", kAny, kCollective, all_reduce},
      {"all-reduce-done", 1, kCollective | kSideEffect, {}},
      {"all-reduce-start", kAny, kCollective | kSideEffect, all_reduce},
      {"all-to-all", kAny, kCollective,
       {{kChannelId}, {kReplicaGroups}, {kConstrainLayout}, {kDimensions}}},
      {"and", 2, kElementwise | kCommutative, {}},
      {"asin", 1, kElementwise, accuracy},
      {"asinh", 1, kElementwise, accuracy},
      {"async-done", 1, 0, async_step},
      {"async-start", kAny, 0, {{kAsyncExecutionThread}, {kOutputToOperandAliasing}, need(kCalls)}},
      {"async-update", 1, 0, async_step},
      {"atan2", 2, kElementwise, {}},
      {"atanh", 1, kElementwise, accuracy},
      {"batch-norm-grad", 5, 0, batch_norm},
      {"batch-norm-inference", 5, 0, batch_norm},
      {"batch-norm-training", 3, 0, batch_norm},
      {"bitcast", 1, 0, {}},
      {"bitcast-convert", 1, kElementwise, {}},
      {"broadcast", 1, 0, {{kDimensions}}},
      {"call", kAny, 0, {need(kToApply), {kIsComposite}}},
      {"cbrt", 1, kElementwise, accuracy},
      {"ceil", 1, kElementwise, {}},
      {"cholesky", 1, 0, {{kLower}}},
      {"clamp", 3, kElementwise, {}},
      {"collective-broadcast", kAny, kCollective | kSideEffect,
       {{kChannelId}, need(kReplicaGroups)}},
      {"collective-permute", kAny, kCollective, permute},
      {"collective-permute-done", 1, kCollective | kSideEffect, {}},
      {"collective-permute-start", kAny, kCollective | kSideEffect, permute},
      {"compare", 2, kElementwise, {need(kDirection), {kType}}},
      {"complex", 2, kElementwise, {}},
      {"concatenate", kAny, 0, dimensions},
      {"conditional", kAny, 0, {{kTrueComputation}, {kFalseComputation}, {kBranchComputations}}},
      {"constant", 0, 0, {}},
      {"convert", 1, kElementwise, {}},
      {"convolution", 2, 0,
       {{kWindow}, need(kDimLabels), {kFeatureGroupCount}, {kBatchGroupCount}, {kOperandPrecision}}},
      {"copy", 1, kElementwise, {}},
      {"copy-done", 1, 0, {}},
      {"copy-start", 1, 0, {{kCrossProgramPrefetchIndex}}},
      {"cosh", 1, kElementwise, accuracy},
      {"cosine", 1, kElementwise, accuracy},
      {"count-leading-zeros", 1, kElementwise, {}},
      {"custom-call", kAny, 0,
       {{kWindow}, {kDimLabels}, {kFeatureGroupCount}, {kBatchGroupCount}, {kOperandPrecision},
        {kPaddingType}, need(kCustomCallTarget), {kOperandLayoutConstraints},
        {kCustomCallHasSideEffect}, {kLiteral}, {kOutputToOperandAliasing}, {kSchedule},
        {kApiVersion}, {kToApply}, {kCalledComputations}}},
      {"divide", 2, kElementwise, {}},
      {"domain", 1, 0, {need(kDomain)}},
      {"dot", 2, 0, dot},
      {"dynamic-reshape", kAny, 0, {}},
      {"dynamic-slice", kAny, 0, {need(kDynamicSliceSizes)}},
      {"dynamic-update-slice", kAny, 0, {}},
      {"erf", 1, kElementwise, accuracy},
      {"exponential", 1, kElementwise, accuracy},
      {"exponential-minus-one", 1, kElementwise, accuracy},
      {"fft", 1, 0, {need(kFftType), need(kFftLength)}},
      {"floor", 1, kElementwise, {}},
      {"fusion", kAny, 0, {need(kKind), {kOutputToOperandAliasing}, need(kCalls)}},
      {"gather", 2, 0,
       {need(kOffsetDims), need(kCollapsedSliceDims), need(kStartIndexMap), {kOperandBatchingDims},
        {kStartIndicesBatchingDims}, need(kIndexVectorDim), need(kSliceSizes), {kIndicesAreSorted}}},
      {"get-dimension-size", 1, 0, dimensions},
      {"get-tuple-element", 1, 0, {need(kIndex)}},
      {"imag", 1, kElementwise, {}},
      {"infeed", kAny, kSideEffect, {{kInfeedConfig}}},
      {"iota", 0, 0, {need(kIotaDimension)}},
      {"is-finite", 1, kElementwise, {}},
      {"log", 1, kElementwise, accuracy},
      {"log-plus-one", 1, kElementwise, accuracy},
      {"logistic", 1, kElementwise, accuracy},
      {"map", kAny, 0, {{kDimensions}, need(kToApply)}},
      {"maximum", 2, kElementwise | kCommutative, {}},
      {"minimum", 2, kElementwise | kCommutative, {}},
      {"multiply", 2, kElementwise | kCommutative, {}},
      {"negate", 1, kElementwise, {}},
      {"not", 1, kElementwise, {}},
      {"opt-barrier", 1, 0, {}},
      {"or", 2, kElementwise | kCommutative, {}},
      {"outfeed", kAny, kSideEffect, {{kOutfeedShape}, {kOutfeedConfig}}},
      {"pad", 2, 0, {need(kPadding)}},
      {"parameter", 0, 0, {{kParameterReplication}}},
      {"partition-id", 0, 0, {}},
      {"popcnt", 1, kElementwise, {}},
      {"power", 2, kElementwise, {}},
      {"ragged-all-to-all", 6, kCollective, {{kChannelId}, {kReplicaGroups}, {kDimensions}}},
      {"ragged-dot", 3, 0,
       {{kLhsBatchDims}, {kLhsContractingDims}, {kRhsBatchDims}, {kRhsContractingDims},
        {kLhsRaggedDims}, {kRhsGroupDims}, {kOperandPrecision}}},
      {"real", 1, kElementwise, {}},
      {"recv", kAny, kSideEffect, transfer},
      {"recv-done", 1, kSideEffect, transfer},
      {"reduce", kAny, 0, {need(kDimensions), need(kToApply)}},
      {"reduce-precision", 1, kElementwise, {need(kExponentBits), need(kMantissaBits)}},
      {"reduce-scatter", kAny, kCollective,
       {{kChannelId}, {kReplicaGroups}, {kConstrainLayout}, {kUseGlobalDeviceIds}, {kMode},
        need(kDimensions), need(kToApply)}},
      {"reduce-window", kAny, 0, {{kWindow}, need(kToApply)}},
      {"remainder", 2, kElementwise, {}},
      {"replica-id", 0, 0, {}},
      {"reshape", 1, 0, {{kInferredDimension}}},
      {"reverse", 1, 0, dimensions},
      {"rng", kAny, kSideEffect, {need(kDistribution)}},
      {"rng-bit-generator", 1, 0, {need(kAlgorithm)}},
      {"rng-get-and-update-state", 0, kSideEffect, {need(kDelta)}},
      {"round-nearest-afz", 1, kElementwise, {}},
      {"round-nearest-even", 1, kElementwise, {}},
      {"rsqrt", 1, kElementwise, accuracy},
      {"scaled-dot", 4, 0, dot},
      {"scan", kAny, 0, {need(kDimensions), {kIsReverse}, {kIsAssociative}, need(kToApply)}},
      {"scatter", kAny, 0,
       {need(kUpdateWindowDims), need(kInsertedWindowDims), need(kScatterDimsToOperandDims),
        {kInputBatchingDims}, {kScatterIndicesBatchingDims}, need(kIndexVectorDim),
        {kIndicesAreSorted}, {kUniqueIndices}, need(kToApply)}},
      {"select", 3, kElementwise, {}},
      {"select-and-scatter", 3, 0, {{kWindow}, need(kSelect), need(kScatter)}},
      {"send", kAny, kSideEffect, transfer},
      {"send-done", 1, kSideEffect, transfer},
      {"set-dimension-size", 2, 0, dimensions},
      {"shift-left", 2, kElementwise, {}},
      {"shift-right-arithmetic", 2, kElementwise, {}},
      {"shift-right-logical", 2, kElementwise, {}},
      {"sign", 1, kElementwise, {}},
      {"sine", 1, kElementwise, accuracy},
      {"sinh", 1, kElementwise, accuracy},
      {"slice", 1, 0, {need(kSlice)}},
      {"sort", kAny, 0, {need(kDimensions), {kIsStable}, {kToApply}}},
      {"sqrt", 1, kElementwise, accuracy},
      {"stochastic-convert", 2, kElementwise, {}},
      {"subtract", 2, kElementwise, {}},
      {"tan", 1, kElementwise, accuracy},
      {"tanh", 1, kElementwise, accuracy},
      {"topk", 1, 0, {need(kK), {kLargest}}},
      {"transpose", 1, 0, dimensions},
      {"triangular-solve", 2, 0, {{kLeftSide}, {kLower}, {kUnitDiagonal}, {kTransposeA}}},
      {"tuple", kAny, 0, {}},
      {"while", 1, 0, {need(kCondition), need(kBody)}},
      {"xor", 2, kElementwise | kCommutative, {}},
      {"tuple-select", 3, 0, {}},
      // Nothing is known of these two, so no pass may move, merge or remove them.
      {"opaque", kAny, kSideEffect, {}},
      {"placeholder", kAny, kSideEffect, {}},
  });
  // clang-format on
}

}  // namespace

const OpcodeInfo& info(Opcode opcode) {
  static const auto kTable = make_table();
  return kTable[static_cast<size_t>(opcode)];
}

std::optional<Opcode> opcode_named(std::string_view name) {
  static const auto kByName = [] {
    TextMap<std::string_view, Opcode> by_name;
    for (int i = 0; i < static_cast<int>(Opcode::kOpaque); ++i) {
      by_name.emplace(name_of(static_cast<Opcode>(i)), static_cast<Opcode>(i));
    }
    return by_name;
  }();
  const auto found = kByName.find(name);
  return found == kByName.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace hlod
