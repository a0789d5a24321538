// The opcode table.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "ir/core/attribute.h"

namespace hlod {

// Named as in the text.
// clang-format off
enum class Opcode : uint8_t {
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
  kTan, kTanh, kTopk, kTranspose, kTriangularSolve, kTuple, kWhile, kXor,
  kTupleSelect,  // Only in older HLO.
  kOpaque,       // An opcode that we do not know. Attr::kOpaqueOpcode has its name.
  kPlaceholder,  // A broken instruction: a name, perhaps a shape, and the operands that exist.
};
// clang-format on
inline constexpr int kOpcodeCount = static_cast<int>(Opcode::kPlaceholder) + 1;

struct AttributeRule {
  Attr key;
  bool required = false;
};

struct OpcodeInfo {
  static constexpr int kVariadic = -1;
  enum Trait : uint8_t {
    kElementwise = 1,
    kCommutative = 2,
    kSideEffect = 4,  // Always. `has_side_effect` also knows the cases that attributes decide.
    kCollective = 8,
  };

  std::string_view name;
  int arity = kVariadic;
  uint8_t traits = 0;
  // Its own attributes in the order in which they print, those that name callees included.
  std::vector<AttributeRule> attributes;

  bool is(Trait trait) const { return (traits & trait) != 0; }
};

const OpcodeInfo& info(Opcode opcode);
inline std::string_view name_of(Opcode opcode) { return info(opcode).name; }
inline bool continues_async(Opcode opcode) {
  return opcode == Opcode::kAsyncUpdate || opcode == Opcode::kAsyncDone;
}
// Never kOpaque or kPlaceholder.
std::optional<Opcode> opcode_named(std::string_view name);

}  // namespace hlod
