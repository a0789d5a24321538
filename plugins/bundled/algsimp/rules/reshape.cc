// Reshapes.

#include "../builders.h"

namespace hlod::algsimp {
namespace {

Instruction reshape_of_reshape(const Site& at) {
  if (!is(at.first, kReshape)) return {};
  return reshaped(at, at.first.operand(0), at.shape.dimensions());
}

// reshape(f(reshape(x), constants)), where the outer reshape undoes the inner one.
Instruction reshape_round_trip(const Site& at) {
  const Instruction middle = at.first;
  if (!middle.is_elementwise() || middle.is(kCopy) || middle.is(kBitcastConvert)) return {};
  const auto comes_back = [&](Instruction x) {
    return is(x, kReshape) && sizes(x.operand(0)) == at.shape.dimensions();
  };
  const auto is_free = [](Instruction x) { return is_splat(x) && (x.is(kConstant) || dies(x)); };
  bool any_back = false;
  for (size_t i = 0; i < middle.operand_count(); ++i) {
    const bool back = comes_back(middle.operand(i));
    if (!back && !is_free(middle.operand(i))) return {};
    any_back = any_back || back;
  }
  if (!any_back || !dies(middle) || !is_plain(middle)) return {};
  std::vector<Instruction> operands = middle.operands();
  for (Instruction& x : operands) x = comes_back(x) ? x.operand(0) : filled(at, scalar_in(at, x));
  return rebuilt(at, middle, operands);
}

}  // namespace

Family reshape_rules() {
  return {
      {"reshape-identity",
       "a reshape to the same dimensions goes",
       {kReshape},
       Needs::kPlain,
       operand_if_same_size},
      {"reshape-of-reshape",
       "two reshapes become one",
       {kReshape},
       Needs::kPlain,
       reshape_of_reshape},
      {"reshape-round-trip",
       "reshapes that undo each other around an elementwise operation go",
       {kReshape},
       Needs::kPlain,
       reshape_round_trip},
  };
}

}  // namespace hlod::algsimp
