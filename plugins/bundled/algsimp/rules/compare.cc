// Comparisons.
#include <array>
#include <optional>

#include "../builders.h"
#include "../values.h"

namespace hlod::algsimp {
namespace {

// A direction is the set of orderings for which it is true.
constexpr int kLess = 1, kEqual = 2, kGreater = 4, kAnyOrder = 7;
constexpr std::array<std::string_view, 7> kDirections = {"", "LT", "EQ", "LE", "GT", "NE", "GE"};

int orderings_of(Instruction compare) {
  const std::string direction = compare.text(Attr::kDirection);
  int orderings = kAnyOrder - 1;
  while (orderings > 0 && kDirections[orderings] != direction) --orderings;
  return orderings;
}

int mirrored(int orderings) {
  return (orderings & kEqual) | (orderings & kLess ? kGreater : 0) |
         (orderings & kGreater ? kLess : 0);
}

// Integers, ordered as their type says.
bool compares_integers(Instruction compare) {
  const ElementType type = compare.operand(0).type();
  if (!is_discrete(type)) return false;
  return !compare.has(Attr::kType) ||
         compare.text(Attr::kType) == (is_signed_integer(type) ? "SIGNED" : "UNSIGNED");
}

// No two operands are unordered, as NaN is with everything.
bool is_total(const Site& at, Instruction compare) {
  const ElementType type = compare.operand(0).type();
  return is_discrete(type) ||
         (is_float(type) && (at.fast_math || compare.text(Attr::kType) == "TOTALORDER"));
}

Instruction decided(const Site& at, int possible) {
  const int wanted = orderings_of(at.root) & possible;
  return wanted == 0 || wanted == possible ? filled(at, wanted == 0 ? 0 : 1) : Instruction();
}

Instruction compare_self(const Site& at) {
  if (at.first != at.second) return {};
  // Even under fast-math, x != x is left as the test for NaN that it is meant to be.
  const bool total = is_discrete(at.first.type()) || at.root.text(Attr::kType) == "TOTALORDER";
  return total ? decided(at, kEqual) : Instruction();
}

Instruction compare_ranges(const Site& at) {
  if (!compares_integers(at.root)) return {};
  const Range a = range_of(at.first), b = range_of(at.second);
  return decided(at, (a.low < b.high ? kLess : 0) | (a.high > b.low ? kGreater : 0) |
                         (a.low <= b.high && b.low <= a.high ? kEqual : 0));
}

Instruction compare_with_extreme(const Site& at) {
  if (!compares_integers(at.root)) return {};
  const auto orderings = [](Instruction extreme, Instruction x) {
    if (match(extreme, plain(kMaximum, x, m::any))) return kGreater | kEqual;
    return match(extreme, plain(kMinimum, x, m::any)) ? kLess | kEqual : kAnyOrder;
  };
  return decided(at, orderings(at.first, at.second) & mirrored(orderings(at.second, at.first)));
}

// max(x, y) > y says that x > y, and is false for NaN just as that is.
Instruction compare_past_extreme(const Site& at) {
  for (const auto& [extreme, y] :
       {std::pair(at.first, at.second), std::pair(at.second, at.first)}) {
    Instruction x;
    const bool is_larger = match(extreme, plain(kMaximum, &x, y));
    if (!is_larger && !match(extreme, plain(kMinimum, &x, y))) continue;
    const bool in_order = is_discrete(y.type())
                              ? compares_integers(at.root)
                              : is_float(y.type()) && at.root.text(Attr::kType) != "TOTALORDER";
    const bool on_left = extreme == at.first;
    if (!in_order || orderings_of(at.root) != (is_larger == on_left ? kGreater : kLess)) continue;
    return rebuilt(at, at.root, {on_left ? x : y, on_left ? y : x});
  }
  return {};
}

Instruction compare_boolean(const Site& at) {
  if (at.first.type() != ElementType::kPred) return {};
  const bool constant_first = is_splat(at.first);
  const Instruction x = constant_first ? at.second : at.first;
  const Literal constant = splat_of(constant_first ? at.first : at.second);
  if (!constant) return {};
  const int orderings = constant_first ? mirrored(orderings_of(at.root)) : orderings_of(at.root);
  const bool if_true = orderings & (constant.integer() ? kEqual : kGreater);
  const bool if_false = orderings & (constant.integer() ? kLess : kEqual);
  if (if_true == if_false) return {};
  return if_true ? x : at.build.unary(kNot, x);
}

// Both new comparisons are of constants, and will be folded.
Instruction compare_of_select(const Site& at) {
  const bool on_left = is_splat(at.second);
  const Instruction select = on_left ? at.first : at.second, bound = on_left ? at.second : at.first;
  if (!is_splat(bound) || !match(select, dying(plain(kSelect, m::any, is_splat, is_splat)))) {
    return {};
  }
  const auto outcome = [&](size_t branch) {
    const Instruction a = scalar_in(at, select.operand(branch)), b = scalar_in(at, bound);
    return filled(at, rebuilt(at, at.root, {on_left ? a : b, on_left ? b : a}, {}));
  };
  const Instruction if_true = outcome(1), if_false = outcome(2);
  return at.build.select(select.operand(0), if_true, if_false);
}

Instruction with_orderings(const Site& at, Instruction compare, int orderings) {
  if (orderings == 0 || orderings == kAnyOrder) return filled(at, orderings == 0 ? 0 : 1);
  const Instruction copy = rebuilt(at, compare, compare.operands());
  copy.set(Attribute::of_text(Attr::kDirection, kDirections[orderings]));
  return copy;
}

Instruction not_of_compare(const Site& at) {
  if (!match(at.first, dying(plain(kCompare)))) return {};
  const int orderings = orderings_of(at.first);
  const bool tests_equality = orderings == kEqual || orderings == (kLess | kGreater);
  if (!tests_equality && !is_total(at, at.first)) return {};
  return with_orderings(at, at.first, kAnyOrder & ~orderings);
}

// A comparison of integers with the constant, if there is one, on the right.
struct Test {
  Instruction x, bound;
  int orderings;
};

std::optional<Test> test_in(Instruction compare) {
  if (!is(compare, kCompare) || !compares_integers(compare)) return std::nullopt;
  const Instruction a = compare.operand(0), b = compare.operand(1);
  return is_splat(a) ? Test{b, a, mirrored(orderings_of(compare))}
                     : Test{a, b, orderings_of(compare)};
}

// The values that pass, if they make an interval.
std::optional<Range> passing(const Test& test) {
  const Range bound = range_of(test.bound), whole = range_of_type(test.x.shape());
  if (!bound.is_point() || test.orderings == (kLess | kGreater)) return std::nullopt;
  const int gap = test.orderings & kEqual ? 0 : 1;
  return Range{test.orderings & kLess ? whole.low : bound.low + gap,
               test.orderings & kGreater ? whole.high : bound.low - gap};
}

Instruction merge_comparisons(const Site& at) {
  const std::optional<Test> a = test_in(at.first), b = a ? test_in(at.second) : std::nullopt;
  if (!b || a->x != b->x) return {};
  const bool both = at.opcode == kAnd;
  if (same_value(a->bound, b->bound)) {
    const int merged = both ? a->orderings & b->orderings : a->orderings | b->orderings;
    return with_orderings(at, at.first, at.first.operand(0) == a->x ? merged : mirrored(merged));
  }
  const std::optional<Range> of_a = passing(*a), of_b = passing(*b);
  if (!of_a || !of_b) return {};
  if (of_a->within(*of_b)) return both ? at.first : at.second;
  if (of_b->within(*of_a)) return both ? at.second : at.first;
  return {};
}

Instruction select_to_extreme(const Site& at) {
  Instruction x, y;
  if (!match(at.first, plain(kCompare, &x, &y))) return {};
  const Instruction if_true = at.second, if_false = at.root.operand(2);
  const bool in_order = x == if_true && y == if_false;
  if (!in_order && !(x == if_false && y == if_true)) return {};
  // With floats, this is how a program says what is to become of NaN.
  if (!compares_integers(at.first)) return {};
  const int orderings = in_order ? orderings_of(at.first) : mirrored(orderings_of(at.first));
  switch (orderings & ~kEqual) {
    case kLess:
      return at.build.binary(kMinimum, x, y);
    case kGreater:
      return at.build.binary(kMaximum, x, y);
    default:
      return orderings == kEqual ? if_false : if_true;
  }
}

}  // namespace

Family compare_rules() {
  return {
      {"compare-self",
       "x == x and the like become constants where there is no NaN",
       {kCompare},
       Needs::kPlain,
       compare_self},
      {"compare-ranges",
       "a comparison that the ranges of two integers decide becomes a constant",
       {kCompare},
       Needs::kPlain,
       compare_ranges},
      {"compare-with-extreme",
       "max(x, y) >= x and the like become constants for integers",
       {kCompare},
       Needs::kPlain,
       compare_with_extreme},
      {"compare-past-extreme",
       "max(x, y) > y becomes x > y, and the like",
       {kCompare},
       Needs::kPlain,
       compare_past_extreme},
      {"compare-boolean",
       "p == true becomes p, and the like",
       {kCompare},
       Needs::kPlain,
       compare_boolean},
      {"compare-of-select",
       "(p ? 1 : 0) != 0 becomes p, and likewise for any constants",
       {kCompare},
       Needs::kPlain,
       compare_of_select,
       {kSelect}},
      {"not-of-compare",
       "!(x < y) becomes x >= y (floats: equality only, or fast-math)",
       {kNot},
       Needs::kPlain,
       not_of_compare},
      {"merge-comparisons",
       "x < 3 && x < 5 becomes x < 3, and the like",
       {kAnd, kOr},
       Needs::kPlain,
       merge_comparisons},
      {"select-to-extreme",
       "x < y ? x : y becomes min(x, y) for integers, and the like",
       {kSelect},
       Needs::kPlain,
       select_to_extreme},
  };
}

}  // namespace hlod::algsimp
