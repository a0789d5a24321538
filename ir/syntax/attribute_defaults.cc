#include "ir/syntax/attribute_defaults.h"

#include <numeric>

namespace hlod {
namespace {

// The value that does not print, whatever the opcode.
std::string_view silent_value(Attr key) {
  using enum Attr;
  // clang-format off
  switch (key) {
    case kConstrainLayout: case kCustomCallHasSideEffect: case kIndicesAreSorted: case kIsComposite:
    case kIsHostTransfer: case kIsReverse: case kIsStable: case kLeftSide: case kLower:
    case kUniqueIndices: case kUnitDiagonal: case kUseGlobalDeviceIds:
      return "false";
    case kFrontendAttributes: case kInputBatchingDims: case kLhsBatchDims: case kLhsRaggedDims:
    case kMetadata: case kOperandBatchingDims: case kOutputToOperandAliasing: case kRhsBatchDims:
    case kRhsGroupDims: case kScatterIndicesBatchingDims: case kStartIndicesBatchingDims:
    case kStatistics:
      return "{}";
    case kBackendConfig: case kInfeedConfig: case kOutfeedConfig: return "\"\"";
    case kBatchGroupCount: case kFeatureGroupCount: return "1";
    case kAlgorithm: return "unset";
    case kApiVersion: return "API_VERSION_ORIGINAL";
    case kAsyncExecutionThread: return "\"main\"";
    case kInferredDimension: return "-1";
    case kPaddingType: return "PADDING_INVALID";
    case kResultAccuracy: return "{mode=default}";
    case kSchedule: return "SCHEDULE_NONE";
    case kTransposeA: return "TRANSPOSE_INVALID";
    default: return {};
  }
  // clang-format on
}

std::string_view usual_comparison(ElementType type) {
  if (is_float(type) || is_complex(type)) return "FLOAT";
  return is_signed_integer(type) ? "SIGNED" : "UNSIGNED";
}

bool has_only_default_precision(std::string_view list) {
  list.remove_prefix(1);
  while (list.starts_with("default")) list.remove_prefix(std::string_view("default,").size());
  return list.size() <= 1;
}

std::string all_dimensions(const Shape& shape) {
  Ints dimensions(shape.rank());
  std::iota(dimensions.begin(), dimensions.end(), 0);
  return index_text(dimensions);
}

}  // namespace

bool is_implied(const Module& module, InstructionId id, const Attribute& attribute) {
  const Opcode opcode = module[id].opcode;
  const std::string_view text = attribute.text();
  switch (attribute.key()) {
    case Attr::kMode:
      return true;
    case Attr::kAsyncExecutionThread:
      if (opcode != Opcode::kAsyncStart) return true;
      break;
    case Attr::kDimensions:
      return opcode == Opcode::kMap || opcode == Opcode::kRaggedAllToAll ||
             (opcode == Opcode::kAllToAll && text == "{}");
    case Attr::kOperandPrecision:
      return has_only_default_precision(text);
    case Attr::kSliceSizes:
      return opcode != Opcode::kGather && text == "{}";
    case Attr::kType:
      return text == usual_comparison(module.operand(id, 0).shape.type());
    case Attr::kWindow:
      return opcode != Opcode::kCustomCall && text == "{}";
    default:
      break;
  }
  return text == silent_value(attribute.key());
}

std::string implied_value(const Module& module, InstructionId id, Attr key) {
  const Instruction& instruction = module[id];
  switch (key) {
    case Attr::kLhsContractingDims:
    case Attr::kRhsContractingDims:
    case Attr::kReplicaGroups:
      return "{}";
    case Attr::kLargest:
      return "true";
    case Attr::kIsAssociative:
      return "false";
    case Attr::kDimensions:
      if (instruction.opcode == Opcode::kMap) return all_dimensions(instruction.shape);
      return instruction.opcode == Opcode::kBroadcast ? "{}" : "";
    case Attr::kOutfeedShape:
      return instruction.operands.empty() ? "" : module.operand(id, 0).shape.text();
    default:
      return "";
  }
}

bool has_defaults_from_shapes(Opcode opcode) {
  return opcode == Opcode::kCompare || opcode == Opcode::kMap || opcode == Opcode::kOutfeed;
}

bool is_idle_metadata(const Attributes& attributes) {
  const std::string_view text = attributes.text(Attr::kMetadata);
  // Its fields are in a fixed order, so any of these would be the first.
  if (text.starts_with("{op_") || text.starts_with("{source_file=")) return false;
  return !field_of(attributes, Attr::kMetadata, "scheduling_name");
}

}  // namespace hlod
