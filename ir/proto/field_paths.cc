#include "ir/proto/field_paths.h"

#include <vector>

#include "ir/proto/schema.h"

namespace hlod::proto {

// attributes.def has the attributes that are a field of their own. These are the rest.
FieldPath field_path(Opcode opcode, Attr key) {
  using enum Attr;
  using In = InstructionProto;
  const auto of_dot = [&](int field) {
    return opcode == Opcode::kRaggedDot ? FieldPath{In::kRaggedDotDimensions, 1, field}
                                        : FieldPath{In::kDotDimensions, field};
  };
  const bool is_gather = opcode == Opcode::kGather;
  // clang-format off
  switch (key) {
    case kLhsContractingDims: return of_dot(1);
    case kRhsContractingDims: return of_dot(2);
    case kLhsBatchDims: return of_dot(3);
    case kRhsBatchDims: return of_dot(4);
    case kLhsRaggedDims: return {In::kRaggedDotDimensions, 2};
    case kRhsGroupDims: return {In::kRaggedDotDimensions, 3};
    case kOperandPrecision: return {In::kPrecisionConfig, 1};
    case kAlgorithm:
      if (opcode == Opcode::kRngBitGenerator) return {In::kRngAlgorithm};
      return {In::kPrecisionConfig, 2};

    case kOffsetDims: return {In::kGatherDimensions, 1};
    case kCollapsedSliceDims: return {In::kGatherDimensions, 2};
    case kStartIndexMap: return {In::kGatherDimensions, 3};
    case kIndexVectorDim: return {is_gather ? In::kGatherDimensions : In::kScatterDimensions, 4};
    case kOperandBatchingDims: return {In::kGatherDimensions, 5};
    case kStartIndicesBatchingDims: return {In::kGatherDimensions, 6};
    case kSliceSizes: return {is_gather ? In::kGatherSliceSizes : In::kDynamicSliceSizes};

    case kUpdateWindowDims: return {In::kScatterDimensions, 1};
    case kInsertedWindowDims: return {In::kScatterDimensions, 2};
    case kScatterDimsToOperandDims: return {In::kScatterDimensions, 3};
    case kInputBatchingDims: return {In::kScatterDimensions, 5};
    case kScatterIndicesBatchingDims: return {In::kScatterDimensions, 6};

    case kLeftSide: return {In::kTriangularSolveOptions, 1};
    case kLower:
      if (opcode == Opcode::kCholesky) return {In::kCholeskyOptions, 1};
      return {In::kTriangularSolveOptions, 2};
    case kUnitDiagonal: return {In::kTriangularSolveOptions, 3};
    case kTransposeA: return {In::kTriangularSolveOptions, 4};

    case kInferredDimension: case kIotaDimension: return {In::kDimensions};
    case kDomain: return {In::kDomainEntry};
    case kIsAssociative: return {In::kIsAssociative};
    case kParameterReplication: return {info(key).proto_field, 1};
    case kReplicaGroups: return {In::kListedReplicaGroups};
    default: break;
  }
  // clang-format on
  const bool repeats_start = key == kAsyncExecutionThread && opcode != Opcode::kAsyncStart;
  const bool is_unused = key == kDimensions && opcode == Opcode::kRaggedAllToAll;
  if (info(key).proto_field == 0 || repeats_start || is_unused) return {};
  return {info(key).proto_field};
}

std::span<const Attr> common_attributes() {
  static const std::vector<Attr> kCommon = [] {
    std::vector<Attr> keys;
    for (int i = 0; i < kAttributeCount; ++i) {
      if (info(static_cast<Attr>(i)).is_common) keys.push_back(static_cast<Attr>(i));
    }
    return keys;
  }();
  return kCommon;
}

}  // namespace hlod::proto
