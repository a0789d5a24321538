// Selections.

#include "../builders.h"

namespace hlod::algsimp {
namespace {

Instruction select_known(const Site& at) {
  const Literal condition = splat_of(at.first);
  return condition ? at.root.operand(condition.integer() ? 1 : 2) : Instruction();
}

Instruction select_same(const Site& at) {
  return at.shape.is_array() && same_value(at.second, at.root.operand(2)) ? at.second
                                                                          : Instruction();
}

Instruction select_not(const Site& at) {
  if (!is(at.first, kNot)) return {};
  return rebuilt(at, at.root, {at.first.operand(0), at.root.operand(2), at.second});
}

Instruction select_nested(const Site& at) {
  Instruction if_true = at.second, if_false = at.root.operand(2);
  const bool in_true = match(if_true, plain(kSelect, at.first, m::any, m::any));
  const bool in_false = match(if_false, plain(kSelect, at.first, m::any, m::any));
  if (!in_true && !in_false) return {};
  if (in_true) if_true = if_true.operand(1);
  if (in_false) if_false = if_false.operand(2);
  return rebuilt(at, at.root, {at.first, if_true, if_false});
}

Instruction select_booleans(const Site& at) {
  if (at.type != ElementType::kPred || sizes(at.first) != at.shape.dimensions()) return {};
  const Instruction if_true = at.second, if_false = at.root.operand(2);
  if (is_all(if_true, 0) && is_all(if_false, 1)) return at.build.unary(kNot, at.first);
  if (is_all(if_true, 1)) return at.build.binary(kOr, at.first, if_false);
  return is_all(if_false, 0) ? at.build.binary(kAnd, at.first, if_true) : Instruction();
}

}  // namespace

Family select_rules() {
  return {
      {"select-known",
       "a select on a constant becomes the branch that it takes",
       {kSelect},
       Needs::kNothing,
       select_known},
      {"select-same", "p ? x : x becomes x", {kSelect}, Needs::kPlain, select_same},
      {"select-not", "!p ? x : y becomes p ? y : x", {kSelect}, Needs::kPlain, select_not},
      {"select-nested",
       "p ? (p ? x : y) : z becomes p ? x : z",
       {kSelect},
       Needs::kPlain,
       select_nested},
      {"select-booleans",
       "p ? true : q becomes p | q, and the like",
       {kSelect},
       Needs::kPlain,
       select_booleans},
  };
}

}  // namespace hlod::algsimp
