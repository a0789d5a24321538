#include "ir/syntax/attribute_defaults.h"

#include <numeric>

#include "ir/core/scan_inputs.h"

namespace hlod {
namespace {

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

std::string_view default_comparison(ElementType type) {
  if (is_float(type) || is_complex(type)) return "FLOAT";
  return is_signed_integer(type) ? "SIGNED" : "UNSIGNED";
}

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
    case Attr::kIsStable:
      if (opcode == Opcode::kTopk) return false;  // Its default there is true.
      break;
    case Attr::kOperandPrecision:
      return has_only_default_precision(text);
    case Attr::kSliceSizes:
      return opcode != Opcode::kGather && text == "{}";
    case Attr::kType:
      return text == default_comparison(module.operand(id, 0).shape.type());
    case Attr::kWindow:
      return opcode != Opcode::kCustomCall && text == "{}";
    default:
      break;
  }
  return text == info(attribute.key()).default_text;
}

std::string implied_value(const Module& module, InstructionId id, Attr key) {
  const Instruction& instruction = module[id];
  switch (key) {
    case Attr::kLhsContractingDims:
    case Attr::kRhsContractingDims:
    case Attr::kReplicaGroups:
      return "{}";
    case Attr::kNumCarries:
      return std::to_string(std::ssize(instruction.operands) -
                            scan_input_count(module, instruction));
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

bool metadata_prints_without_frame(const Attributes& attributes) {
  const std::string_view text = attributes.text(Attr::kMetadata);
  // Its fields are in a fixed order, so any of these would be the first.
  if (text.starts_with("{op_") || text.starts_with("{source_file=")) return true;
  return field_of(attributes, Attr::kMetadata, "scheduling_name") ||
         field_of(attributes, Attr::kMetadata, "metadata_payload");
}

}  // namespace hlod
