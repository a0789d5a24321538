// Constants, iotas, random numbers and device ids.
#include "ir/verify/rules/rules.h"

namespace hlod::verify {

void constant_rule(Check& check) {
  const Shared<Literal>& literal = check.instruction().literal;
  if (!literal) check.fail(Anchor::kOpcode, Code::kInvalidAttribute, "constant needs a value");
  check.result(literal->shape(), Match{});
}

void iota_rule(Check& check) {
  const Shape& declared = check.declared_array();
  if (declared.type() == ElementType::kPred) {
    check.report(Anchor::kShape, Code::kElementType, "iota cannot count in pred");
  }
  check.dimension(Attr::kIotaDimension, declared.rank());
}

void rng_rule(Check& check) {
  check.require_operands(2);
  const ElementType type = check.array(0).type();
  check.expect_scalar(0);
  check.expect_operand(1, Shape::scalar(type));
  if (check.attributes().text(Attr::kDistribution) == "rng_normal") {
    check.expect_type(0, is_float(type), "floating-point");
  } else {
    check.expect_type(0, !is_complex(type), "real");
  }
  check.result(type, check.declared_array());
}

// Gives the new state and the bits, or only the bits.
void rng_bit_generator_rule(Check& check) {
  const Shape& state = check.operand(0);
  const Shape& declared = check.declared();
  if (declared.is_array()) return;
  if (declared.tuple_size() != 2) {
    check.fail(Anchor::kShape, Code::kShapeMismatch,
               "result of rng-bit-generator: expected a state and bits, found ", declared);
  }
  check.result(Shape::tuple({state, declared.element(1)}), Match{});
}

void rng_state_rule(Check& check) { check.result(Shape::array(ElementType::kU64, {2})); }

void device_id_rule(Check& check) { check.result(ElementType::kU32, Dimensions()); }

}  // namespace hlod::verify
