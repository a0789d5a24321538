// Tuples, tokens, and operations that pass a value on.
#include <algorithm>

#include "ir/verify/rules/rules.h"

namespace hlod::verify {

void tuple_rule(Check& check) {
  // A tuple may be very wide, so its shape is only built when it is needed.
  const Match match = check.exact();
  const auto fits = [&](InstructionId operand, const Shape& element) {
    return matches(check.module()[operand].shape, element, match);
  };
  if (check.id() && check.declared().is_tuple() &&
      std::ranges::equal(check.instruction().operands, check.declared().elements(), fits)) {
    return;
  }
  check.result(Shape::tuple(check.operands()), match);
}

void get_tuple_element_rule(Check& check) {
  const Shape& tuple = check.operand(0);
  if (!tuple.is_tuple()) {
    check.fail(Operand{0}, Code::kOperandShape,
               "operand 0 of get-tuple-element: expected a tuple, found ", tuple);
  }
  const int64_t index = check.attributes().integer(Attr::kIndex);
  if (index < 0 || index >= tuple.tuple_size()) {
    check.fail(Attr::kIndex, Code::kOutOfRange, "a tuple of ", Count{tuple.tuple_size(), "element"},
               " has no element ", index);
  }
  check.result(tuple.element(index), check.exact());
}

void tuple_select_rule(Check& check) {
  check.report(Anchor::kOpcode, Code::kLegacyForm,
               "tuple-select is older HLO; today it is a conditional, or a select of each element");
  check.expect_operand(0, Shape::scalar(ElementType::kPred));
  if (check.expect_operand(2, check.operand(1))) check.result(check.operand(1), Match{});
}

void copy_rule(Check& check) { check.result(check.operand(0)); }

void identity_rule(Check& check) { check.result(check.operand(0), check.exact()); }

void add_dependency_rule(Check& check) {
  check.expect_operand(1, Shape::token());
  check.result(check.operand(0));
}

void after_all_rule(Check& check) { check.result(Shape::token()); }

}  // namespace hlod::verify
