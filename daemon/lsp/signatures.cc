#include "daemon/lsp/signatures.h"

namespace hlod {
namespace {

std::vector<std::string_view> operand_names(Opcode opcode) {
  using enum Opcode;
  // clang-format off
  switch (opcode) {
    case kAddDependency: return {"operand", "token"};
    case kAfterAll: return {"tokens..."};
    case kBatchNormGrad: return {"operand", "scale", "mean", "variance", "output_gradient"};
    case kBatchNormInference: return {"operand", "scale", "offset", "mean", "variance"};
    case kBatchNormTraining: return {"operand", "scale", "offset"};
    case kClamp: return {"min", "operand", "max"};
    case kComplex: return {"real", "imaginary"};
    case kConditional: return {"selector", "branch_arguments..."};
    case kConstant: return {"literal"};
    case kConvolution: return {"input", "kernel"};
    case kDynamicReshape: return {"operand", "sizes..."};
    case kDynamicSlice: return {"operand", "start_indices..."};
    case kDynamicUpdateSlice: return {"operand", "update", "start_indices..."};
    case kGather: return {"operand", "start_indices"};
    case kGetTupleElement: return {"tuple"};
    case kInfeed: case kRecv: return {"token"};
    case kOutfeed: case kSend: return {"data", "token"};
    case kPad: return {"operand", "padding_value"};
    case kParameter: return {"number"};
    case kRaggedAllToAll:
      return {"input", "output", "input_offsets", "send_sizes", "output_offsets", "receive_sizes"};
    case kRaggedDot: return {"lhs", "rhs", "group_sizes"};
    case kReduce: case kReduceWindow: return {"operands...", "initial_values..."};
    case kRng: return {"low_or_mean", "high_or_deviation"};
    case kRngBitGenerator: return {"state"};
    case kScaledDot: return {"lhs", "rhs", "lhs_scale", "rhs_scale"};
    case kScan: return {"inputs...", "initial_values..."};
    case kScatter: return {"operands...", "indices", "updates..."};
    case kSelect: case kTupleSelect: return {"predicate", "on_true", "on_false"};
    case kSelectAndScatter: return {"operand", "source", "initial_value"};
    case kSetDimensionSize: return {"operand", "size"};
    case kStochasticConvert: return {"operand", "random_bits"};
    case kTriangularSolve: return {"matrix", "right_hand_side"};
    case kWhile: return {"initial_state"};
    default: break;
  }
  switch (info(opcode).arity) {
    case 0: return {};
    case 1: return {"operand"};
    case 2: return {"lhs", "rhs"};
    default: return {"operands..."};
  }
  // clang-format on
}

void add_part(OpcodeSignature& signature, std::string_view part) {
  signature.parts.push_back({signature.label.size(), signature.label.size() + part.size()});
  signature.label += part;
}

}  // namespace

OpcodeSignature signature_of(Opcode opcode, std::string_view spelling) {
  OpcodeSignature signature{std::string(spelling) + "("};
  for (const std::string_view name : operand_names(opcode)) {
    if (signature.operand_count > 0) signature.label += ", ";
    add_part(signature, name);
    signature.is_variadic = signature.is_variadic || name.ends_with("...");
    ++signature.operand_count;
  }
  signature.label += ")";
  for (const AttributeRule& rule : info(opcode).attributes) {
    signature.label += rule.required ? ", " : " [, ";
    add_part(signature, std::string(name_of(rule.key)) + "=");
    if (!rule.required) signature.label += "]";
  }
  return signature;
}

}  // namespace hlod
