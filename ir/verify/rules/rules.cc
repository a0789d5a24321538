#include "ir/verify/rules/rules.h"

#include <algorithm>
#include <array>

#include "support/error.h"

namespace hlod::verify {
namespace {

constexpr Rule* any_shape_rule = nullptr;  // NOLINT(readability-identifier-naming)

// By Opcode. Null for those that may declare any shape.
constexpr std::array<Rule*, kOpcodeCount> kShapeRules = {
#define HLOD_OPCODE(id, name, operands, traits, rule, attributes) rule##_rule,
#include "ir/core/opcodes.def"
};

bool has_usable_operands(const Check& check) {
  return std::ranges::none_of(check.instruction().operands, [&](InstructionId operand) {
    const Shape& shape = check.module()[operand].shape;
    return shape.is_unknown() || shape.has_unbounded_dimension();
  });
}

// Whether the rule only compares whole shapes. Analyses follow values through these operations.
bool passes_values_on(Opcode opcode) {
  using enum Opcode;
  // clang-format off
  switch (opcode) {
    case kAddDependency: case kAsyncDone: case kAsyncStart: case kAsyncUpdate: case kCall:
    case kConditional: case kCopy: case kCopyDone: case kCopyStart: case kDomain: case kFusion:
    case kGetTupleElement: case kOptBarrier: case kTuple: case kTupleSelect: case kWhile:
      return true;
    default:
      return false;
  }
  // clang-format on
}

// Whether the rule would have to judge an element type or an attribute's value that is new to us.
bool has_input_unknown_to_rule(const Check& check) {
  const Instruction& instruction = check.instruction();
  const auto has_new_type = [&](InstructionId operand) {
    return check.module()[operand].shape.is_unrecognized();
  };
  const auto has_new_value = [&](const AttributeRule& rule) {
    return instruction.attributes.find_unknown_value(rule.key) != nullptr;
  };
  return instruction.shape.has_unrecognized_part() ||
         std::ranges::any_of(instruction.operands, has_new_type) ||
         (instruction.attributes.has(Attr::kUnknown) &&
          std::ranges::any_of(info(instruction.opcode).attributes, has_new_value));
}

}  // namespace

Impact impact_of(Code code, Opcode opcode) {
  using enum Code;
  if (code == kReplicaGroups || code == kSharding || code == kChannel) return Impact::kDevices;
  const bool is_local = code == kOperandCount || code == kOperandShape || code == kElementType ||
                        code == kOutOfRange || code == kInvalidAttribute ||
                        code == kCalleeSignature;
  return is_local && !passes_values_on(opcode) ? Impact::kArithmetic : Impact::kDataflow;
}

void apply_rule(Check& check) {
  Rule* rule = kShapeRules[static_cast<size_t>(check.opcode())];
  if (rule == nullptr) return;
  if (!has_usable_operands(check)) return check.result(Shape());
  if (!passes_values_on(check.opcode()) && has_input_unknown_to_rule(check)) return;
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
