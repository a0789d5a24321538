// Tuples.

#include "../builders.h"

namespace hlod::algsimp {
namespace {

Instruction element_of_tuple(const Site& at) {
  if (!at.first.is(kTuple) || at.first.has_control_edges()) return {};
  return at.first.operand(at.root.tuple_index());
}

Instruction tuple_of_elements(const Site& at) {
  if (!at.first || !at.first.is(kGetTupleElement)) return {};
  const Instruction whole = at.first.operand(0);
  if (whole.shape() != at.shape) return {};
  for (int64_t i = 0; i < at.shape.tuple_size(); ++i) {
    const Instruction element = at.root.operand(i);
    if (!match(element, m::get_tuple_element(whole)) || element.tuple_index() != i ||
        element.has_control_edges()) {
      return {};
    }
  }
  return whole;
}

Instruction element_of_constant(const Site& at) {
  if (!at.first.is(kConstant) || !at.shape.is_array()) return {};
  const Literal element = at.first.literal().element(at.root.tuple_index());
  if (element.is_elided() || at.shape.element_count() > kMaxFoldedElements ||
      !element.shape().equal_ignoring_layout(at.shape)) {
    return {};
  }
  return at.build.shaped(at.shape).constant(element);
}

}  // namespace

Family tuple_rules() {
  return {
      {"element-of-tuple",
       "an element of a tuple becomes what was put there",
       {kGetTupleElement},
       Needs::kNothing,
       element_of_tuple},
      {"tuple-of-elements",
       "a tuple of all the elements of another becomes that one",
       {kTuple},
       Needs::kNothing,
       tuple_of_elements},
      {"element-of-constant",
       "a small element of a constant tuple becomes a constant",
       {kGetTupleElement},
       Needs::kNothing,
       element_of_constant},
  };
}

}  // namespace hlod::algsimp
