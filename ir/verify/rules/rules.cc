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

}  // namespace

void apply_rule(Check& check) {
  Rule* rule = kShapeRules[static_cast<size_t>(check.opcode())];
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
