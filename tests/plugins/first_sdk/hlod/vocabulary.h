// Opcodes, element types and attribute keys. The numbers are the plugin's own: hlod learns them
// from the names, which follow the order of each enum, when it loads the plugin.
#pragma once

#include "hlod/abi_types.h"

namespace hlod::sdk {

// clang-format off
enum class Opcode : hlod_word {
  kOther = HLOD_OTHER,
  kAbs, kAcos, kAcosh, kAdd, kAddDependency, kAfterAll, kAllGather, kAllGatherDone, kAllGatherStart,
  kAllReduce, kAllReduceDone, kAllReduceStart, kAllToAll, kAnd, kAsin, kAsinh, kAsyncDone,
  kAsyncStart, kAsyncUpdate, kAtan2, kAtanh, kBatchNormGrad, kBatchNormInference,
  kBatchNormTraining, kBitcast, kBitcastConvert, kBroadcast, kCall, kCbrt, kCeil, kCholesky, kClamp,
  kCollectiveBroadcast, kCollectivePermute, kCollectivePermuteDone, kCollectivePermuteStart,
  kCompare, kComplex, kConcatenate, kConditional, kConstant, kConvert, kConvolution, kCopy,
  kCopyDone, kCopyStart, kCosh, kCosine, kCountLeadingZeros, kCustomCall, kDivide, kDomain, kDot,
  kDynamicReshape, kDynamicSlice, kDynamicUpdateSlice, kErf, kExponential, kExponentialMinusOne,
  kFft, kFloor, kFusion, kGather, kGetDimensionSize, kGetTupleElement, kImag, kInfeed, kIota,
  kIsFinite, kLog, kLogPlusOne, kLogistic, kMap, kMaximum, kMinimum, kMultiply, kNegate, kNot,
  kOptBarrier, kOr, kOutfeed, kPad, kParameter, kPartitionId, kPopcnt, kPower, kRaggedAllToAll,
  kRaggedDot, kReal, kRecv, kRecvDone, kReduce, kReducePrecision, kReduceScatter, kReduceWindow,
  kRemainder, kReplicaId, kReshape, kReverse, kRng, kRngBitGenerator, kRngGetAndUpdateState,
  kRoundNearestAfz, kRoundNearestEven, kRsqrt, kScaledDot, kScan, kScatter, kSelect,
  kSelectAndScatter, kSend, kSendDone, kSetDimensionSize, kShiftLeft, kShiftRightArithmetic,
  kShiftRightLogical, kSign, kSine, kSinh, kSlice, kSort, kSqrt, kStochasticConvert, kSubtract,
  kTan, kTanh, kTopk, kTranspose, kTriangularSolve, kTuple, kWhile, kXor, kTupleSelect,
};
inline constexpr const char* kOpcodeNames =
    "abs acos acosh add add-dependency after-all all-gather all-gather-done all-gather-start "
    "all-reduce all-reduce-done all-reduce-start all-to-all and asin asinh async-done async-start "
    "async-update atan2 atanh batch-norm-grad batch-norm-inference batch-norm-training bitcast "
    "bitcast-convert broadcast call cbrt ceil cholesky clamp collective-broadcast "
    "collective-permute collective-permute-done collective-permute-start compare complex "
    "concatenate conditional constant convert convolution copy copy-done copy-start cosh cosine "
    "count-leading-zeros custom-call divide domain dot dynamic-reshape dynamic-slice "
    "dynamic-update-slice erf exponential exponential-minus-one fft floor fusion gather "
    "get-dimension-size get-tuple-element imag infeed iota is-finite log log-plus-one logistic "
    "map maximum minimum multiply negate not opt-barrier or outfeed pad parameter partition-id "
    "popcnt power ragged-all-to-all ragged-dot real recv recv-done reduce reduce-precision "
    "reduce-scatter reduce-window remainder replica-id reshape reverse rng rng-bit-generator "
    "rng-get-and-update-state round-nearest-afz round-nearest-even rsqrt scaled-dot scan scatter "
    "select select-and-scatter send send-done set-dimension-size shift-left "
    "shift-right-arithmetic shift-right-logical sign sine sinh slice sort sqrt stochastic-convert "
    "subtract tan tanh topk transpose triangular-solve tuple while xor tuple-select ";

enum class ElementType : hlod_word {
  kOther = HLOD_OTHER,
  kPred, kS1, kS2, kS4, kS8, kS16, kS32, kS64, kU1, kU2, kU4, kU8, kU16, kU32, kU64, kF4E2M1FN,
  kF8E3M4, kF8E4M3, kF8E4M3FN, kF8E4M3B11FNUZ, kF8E4M3FNUZ, kF8E5M2, kF8E5M2FNUZ, kF8E8M0FNU, kBF16,
  kF16, kF32, kF64, kC64, kC128, kToken, kOpaque, kTuple, kBuffer,
};
inline constexpr const char* kElementTypeNames =
    "pred s1 s2 s4 s8 s16 s32 s64 u1 u2 u4 u8 u16 u32 u64 f4e2m1fn f8e3m4 f8e4m3 f8e4m3fn "
    "f8e4m3b11fnuz f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0fnu bf16 f16 f32 f64 c64 c128 token opaque "
    "tuple buffer ";

enum class Attr : hlod_word {
  kOther = HLOD_OTHER,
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
};
inline constexpr const char* kAttributeNames =
    "algorithm api_version async_execution_thread backend_config batch_group_count channel_id "
    "collapsed_slice_dims constrain_layout cross_program_prefetch_index "
    "custom_call_has_side_effect custom_call_target delta dim_labels dimensions direction "
    "distribution domain dynamic_slice_sizes epsilon exponent_bits feature_group_count "
    "feature_index fft_length fft_type frontend_attributes index index_vector_dim "
    "indices_are_sorted infeed_config inferred_dimension input_batching_dims inserted_window_dims "
    "iota_dimension is_associative is_composite is_host_transfer is_reverse is_stable k kind "
    "largest left_side lhs_batch_dims lhs_contracting_dims lhs_ragged_dims literal lower "
    "mantissa_bits metadata mode offset_dims operand_batching_dims operand_layout_constraints "
    "operand_precision origin outfeed_config outfeed_shape output_to_operand_aliasing padding "
    "padding_type parameter_replication replica_groups result_accuracy rhs_batch_dims "
    "rhs_contracting_dims rhs_group_dims scatter_dims_to_operand_dims "
    "scatter_indices_batching_dims schedule sharding slice slice_sizes source_target_pairs "
    "start_index_map start_indices_batching_dims statistics transpose_a type unique_indices "
    "unit_diagonal update_window_dims use_global_device_ids window ";
// clang-format on

constexpr bool is_signed_integer(ElementType type) {
  return type >= ElementType::kS1 && type <= ElementType::kS64;
}
constexpr bool is_unsigned_integer(ElementType type) {
  return type >= ElementType::kU1 && type <= ElementType::kU64;
}
constexpr bool is_integer(ElementType type) {
  return is_signed_integer(type) || is_unsigned_integer(type);
}
constexpr bool is_float(ElementType type) {
  return type >= ElementType::kF4E2M1FN && type <= ElementType::kF64;
}
constexpr bool is_complex(ElementType type) {
  return type == ElementType::kC64 || type == ElementType::kC128;
}

}  // namespace hlod::sdk
