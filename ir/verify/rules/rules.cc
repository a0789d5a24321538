#include "ir/verify/rules/rules.h"

#include <algorithm>

#include "support/error.h"

namespace hlod::verify {
namespace {

// Null for those that may declare any shape.
Rule* rule_for(Opcode opcode) {
  using enum Opcode;
  // clang-format off
  switch (opcode) {
    case kAbs: case kAcos: case kAcosh: case kAsin: case kAsinh: case kAtanh: case kCbrt:
    case kCeil: case kCosh: case kCosine: case kCountLeadingZeros: case kErf: case kExponential:
    case kExponentialMinusOne: case kFloor: case kImag: case kIsFinite: case kLog:
    case kLogPlusOne: case kLogistic: case kNegate: case kNot: case kPopcnt: case kReal:
    case kRoundNearestAfz: case kRoundNearestEven: case kRsqrt: case kSign: case kSine: case kSinh:
    case kSqrt: case kTan: case kTanh:
      return unary_rule;
    case kAdd: case kAnd: case kAtan2: case kDivide: case kMaximum: case kMinimum: case kMultiply:
    case kOr: case kPower: case kRemainder: case kShiftLeft: case kShiftRightArithmetic:
    case kShiftRightLogical: case kSubtract: case kXor:
      return binary_rule;
    case kAddDependency: return add_dependency_rule;
    case kAfterAll: return after_all_rule;
    case kAllGather: case kAllGatherStart: return all_gather_rule;
    case kAllGatherDone: case kAsyncDone: case kCollectivePermuteDone: return done_rule;
    case kAllReduce: case kAllReduceStart: return all_reduce_rule;
    case kAllReduceDone: case kDomain: return copy_rule;
    case kAllToAll: return all_to_all_rule;
    case kAsyncStart: return async_start_rule;
    case kAsyncUpdate: return async_update_rule;
    case kBatchNormGrad: case kBatchNormInference: case kBatchNormTraining: return batch_norm_rule;
    case kBitcast: return bitcast_rule;
    case kBitcastConvert: return bitcast_convert_rule;
    case kBroadcast: return broadcast_rule;
    case kCall: return call_rule;
    case kCholesky: return cholesky_rule;
    case kClamp: return clamp_rule;
    case kCollectiveBroadcast: return collective_broadcast_rule;
    case kCollectivePermute: case kCollectivePermuteStart: return collective_permute_rule;
    case kCompare: return compare_rule;
    case kComplex: return complex_rule;
    case kConcatenate: return concatenate_rule;
    case kConditional: return conditional_rule;
    case kConstant: return constant_rule;
    case kConvert: return convert_rule;
    case kConvolution: return convolution_rule;
    case kCopy: return copy_rule;
    case kCopyDone: return copy_done_rule;
    case kCopyStart: return copy_start_rule;
    case kCustomCall: return custom_call_rule;
    case kDot: return dot_rule;
    case kDynamicReshape: return dynamic_reshape_rule;
    case kDynamicSlice: return dynamic_slice_rule;
    case kDynamicUpdateSlice: return dynamic_update_slice_rule;
    case kFft: return fft_rule;
    case kFusion: return fusion_rule;
    case kGather: return gather_rule;
    case kGetDimensionSize: return get_dimension_size_rule;
    case kGetTupleElement: return get_tuple_element_rule;
    case kInfeed: return infeed_rule;
    case kIota: return iota_rule;
    case kMap: return map_rule;
    case kOptBarrier: return identity_rule;
    case kOutfeed: return outfeed_rule;
    case kPad: return pad_rule;
    case kPartitionId: case kReplicaId: return device_id_rule;
    case kRaggedAllToAll: return ragged_all_to_all_rule;
    case kRaggedDot: return ragged_dot_rule;
    case kRecv: return recv_rule;
    case kRecvDone: return recv_done_rule;
    case kReduce: return reduce_rule;
    case kReducePrecision: return reduce_precision_rule;
    case kReduceScatter: return reduce_scatter_rule;
    case kReduceWindow: return reduce_window_rule;
    case kReshape: return reshape_rule;
    case kReverse: return reverse_rule;
    case kRng: return rng_rule;
    case kRngBitGenerator: return rng_bit_generator_rule;
    case kRngGetAndUpdateState: return rng_state_rule;
    case kScaledDot: return scaled_dot_rule;
    case kScan: return scan_rule;
    case kScatter: return scatter_rule;
    case kSelect: return select_rule;
    case kSelectAndScatter: return select_and_scatter_rule;
    case kSend: return send_rule;
    case kSendDone: return send_done_rule;
    case kSetDimensionSize: return set_dimension_size_rule;
    case kSlice: return slice_rule;
    case kSort: return sort_rule;
    case kStochasticConvert: return stochastic_convert_rule;
    case kTopk: return topk_rule;
    case kTranspose: return transpose_rule;
    case kTriangularSolve: return triangular_solve_rule;
    case kTuple: return tuple_rule;
    case kTupleSelect: return tuple_select_rule;
    case kWhile: return while_rule;
    case kOpaque: case kParameter: case kPlaceholder: break;
  }
  // clang-format on
  return nullptr;
}

bool has_usable_operands(const Check& check) {
  return std::ranges::none_of(check.instruction().operands, [&](InstructionId operand) {
    const Shape& shape = check.module()[operand].shape;
    return shape.is_unknown() || shape.has_unbounded_dimension();
  });
}

}  // namespace

void apply_rule(Check& check) {
  Rule* rule = rule_for(check.opcode());
  if (rule == nullptr) return;
  if (!has_usable_operands(check)) return check.result(Shape());
  try {
    const int arity = info(check.opcode()).arity;
    if (arity != OpcodeInfo::kVariadic) check.require_operands(arity);
    rule(check);
  } catch (const Check::Stop&) {
    return;
  } catch (const Error& error) {
    check.report(Anchor::kOpcode, Code::kOutOfRange, "this ", check.opcode(),
                 " has no valid result: ", error.what());
  }
}

}  // namespace hlod::verify
