// Reductions.
#include <algorithm>

#include "../axes.h"
#include "../builders.h"
#include "../values.h"

namespace hlod::algsimp {
namespace {

bool is_idempotent(Opcode reducer) {
  return reducer == kMaximum || reducer == kMinimum || reducer == kAnd || reducer == kOr;
}

// Sums and products of floats round differently, and which zero wins a tie depends on the order.
bool may_reorder(const Site& at) { return at.relaxed() && reducer_of(at.root) != kOther; }

Instruction reduce_along(const Site& at, Instruction x, Ints dimensions) {
  std::ranges::sort(dimensions);
  return at.build.reduce(x, at.second, dimensions, at.root.callee());
}

Instruction reduce_single(const Site& at) {
  if (!at.shape.is_array() || count(at.first) != at.shape.element_count() || count(at.first) == 0)
    return {};
  const Opcode reducer = reducer_of(at.root);
  if (reducer == kOther) return {};
  if (is_neutral(reducer, at.second, at.relaxed())) {
    return reshaped(at, at.first, at.shape.dimensions());
  }
  if (!at.shape.is_scalar()) return {};
  return reduce_once(at, reshaped(at, at.first, {}));
}

Instruction reduce_of_reduce(const Site& at) {
  if (!match(at.first, dying(plain(kReduce))) || !may_reorder(at)) return {};
  const Opcode reducer = reducer_of(at.root);
  if (reducer_of(at.first) != reducer) return {};
  const Instruction x = at.first.operand(0), initial = at.first.operand(1);
  const bool repeats = is_idempotent(reducer) && same_value(initial, at.second);
  if (!repeats && !is_neutral(reducer, initial, true)) return {};
  const Ints inner = at.first.dimensions();
  return reduce_along(at, x,
                      joined(inner, pick(others(x.shape().rank(), inner), at.root.dimensions())));
}

Instruction reduce_of_transpose(const Site& at) {
  if (!is(at.first, kTranspose) || !at.shape.is_array()) return {};
  const Ints permutation = at.first.dimensions();
  Ints reduced = at.root.dimensions();
  std::ranges::sort(reduced);
  if (!std::ranges::is_sorted(pick(permutation, others(std::ssize(permutation), reduced)))) {
    return {};
  }
  reduced = pick(permutation, reduced);
  if (!std::ranges::is_sorted(reduced) && !may_reorder(at)) return {};
  return reduce_along(at, at.first.operand(0), reduced);
}

// The reshape splits and merges only what is reduced anyway, and the order stays as it was.
Instruction reduce_of_reshape(const Site& at) {
  if (!is(at.first, kReshape) || !at.shape.is_array() || count(at.first) == 0) return {};
  const IntSpan middle = sizes(at.first), from = sizes(at.first.operand(0));
  Ints kept = others(std::ssize(middle), at.root.dimensions());
  for (int64_t& d : kept) {
    const std::optional<int64_t> source = middle[d] == 1 ? 0 : after_reshape(middle, from, d);
    if (!source) return {};
    d = *source;
  }
  const std::optional<Ints> mapping = complete_mapping(at.shape.dimensions(), from, kept);
  if (!mapping) return {};
  return reduce_along(at, at.first.operand(0), others(std::ssize(from), *mapping));
}

// A reshape keeps the elements that are there, and their order, however many there turn out to be.
Instruction reduce_of_dynamic_reshape(const Site& at) {
  if (!at.shape.is_scalar() || !at.first.is(kReshape) || !at.first.shape().is_dynamic()) return {};
  const Instruction x = at.first.operand(0);
  if (x.type() != at.type || at.first.type() != at.type || at.first.has_control_edges() ||
      Module::of(x).is_late())
    return {};
  return reduce_along(at, x, others(x.shape().rank(), {}));
}

Instruction reduce_of_reverse(const Site& at) {
  if (!is(at.first, kReverse) || !may_reorder(at)) return {};
  const Ints reduced = at.root.dimensions();
  for (const int64_t d : at.first.dimensions()) {
    if (!contains(reduced, d)) return {};
  }
  return reduce_along(at, at.first.operand(0), reduced);
}

// Every reduced dimension is one that the broadcast added.
Instruction reduce_of_broadcast(const Site& at) {
  if (!is(at.first, kBroadcast) || !at.shape.is_array() || count(at.first) == 0) return {};
  const Opcode reducer = reducer_of(at.root);
  const bool scales = reducer == kAdd && at.relaxed() && at.type != ElementType::kPred;
  if (!is_idempotent(reducer) && !(scales && (at.shape.is_scalar() || dies(at.first)))) return {};
  const Instruction x = at.first.operand(0);
  const bool repeats = is_idempotent(reducer) && same_value(x, at.second);
  if (!repeats && !is_neutral(reducer, at.second, at.relaxed())) {
    return is_idempotent(reducer) && x.shape().is_scalar() ? filled(at, reduce_once(at, x))
                                                           : Instruction();
  }
  const Ints kept = others(at.first.shape().rank(), at.root.dimensions());
  Ints mapping = at.first.dimensions();
  for (int64_t& d : mapping) {
    if ((d = place_of(kept, d)) < 0) return {};
  }
  if (!scales) return broadcast_to(at, x, at.shape.dimensions(), mapping);
  if (!x.shape().is_scalar() || at.shape.bit_width() < 32) return {};
  const int64_t copies = count(at.first) / at.shape.element_count();
  return filled(at, at.build.multiply(x, at.build.integer_scalar(at.type, copies)));
}

Instruction reduce_of_pad(const Site& at) {
  if (!is(at.first, kPad) || !at.shape.is_array()) return {};
  if (!is_neutral(reducer_of(at.root), at.first.operand(1), at.relaxed())) return {};
  const Ints reduced = at.root.dimensions();
  const std::vector<PaddingDimension> padding = at.first.padding();
  for (int64_t d = 0; d < std::ssize(padding); ++d) {
    const auto [low, high, interior] = padding[d];
    if (contains(reduced, d) ? low < 0 || high < 0 : low != 0 || high != 0 || interior != 0) {
      return {};
    }
  }
  return reduce_along(at, at.first.operand(0), reduced);
}

}  // namespace

Family reduce_rules() {
  return {
      {"reduce-single",
       "a reduction of one element at a time becomes a reshape",
       {kReduce},
       Needs::kPlain,
       reduce_single},
      {"reduce-of-reduce",
       "two like reductions become one (floats: fast-math)",
       {kReduce},
       Needs::kPlain,
       reduce_of_reduce},
      {"reduce-of-transpose",
       "a reduction skips a transpose that leaves its result in order",
       {kReduce},
       Needs::kPlain,
       reduce_of_transpose},
      {"reduce-of-reshape",
       "a reduction skips a reshape of the dimensions that it reduces",
       {kReduce},
       Needs::kPlain,
       reduce_of_reshape},
      {"reduce-of-dynamic-reshape",
       "a reduction of everything skips a reshape of dynamic dimensions",
       {kReduce},
       Needs::kNothing,
       reduce_of_dynamic_reshape},
      {"reduce-of-reverse",
       "a reduction skips a reversal of what it reduces (floats: fast-math)",
       {kReduce},
       Needs::kPlain,
       reduce_of_reverse},
      {"reduce-of-broadcast",
       "a reduction of copies becomes one copy, or a multiple of it",
       {kReduce},
       Needs::kPlain,
       reduce_of_broadcast},
      {"reduce-of-pad",
       "a reduction skips padding that cannot change it",
       {kReduce},
       Needs::kPlain,
       reduce_of_pad},
  };
}

}  // namespace hlod::algsimp
