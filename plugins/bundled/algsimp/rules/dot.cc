// Dot products.
#include <algorithm>

#include "../axes.h"
#include "../builders.h"
#include "../values.h"

namespace hlod::algsimp {
namespace {

struct Side {
  size_t operand;
  Attr batch, contracting;
};
constexpr Side kLeft = {0, Attr::kLhsBatchDims, Attr::kLhsContractingDims};
constexpr Side kRight = {1, Attr::kRhsBatchDims, Attr::kRhsContractingDims};

Ints free_dimensions(Instruction dot, Side side) {
  return others(dot.operand(side.operand).shape().rank(),
                joined(dot.ints(side.batch), dot.ints(side.contracting)));
}

void set_dimensions(Instruction dot, Attr key, IntSpan dimensions) {
  if (peek(dot, key) != dimensions) dot.set(Attribute::of_ints(key, dimensions));
}

// `{high,default}` becomes `{default,high}`.
void swap_precisions(Instruction dot) {
  const std::string text = dot.text(Attr::kOperandPrecision);
  const size_t comma = text.find(',');
  if (comma == std::string::npos) return;
  const std::string left = text.substr(1, comma - 1);
  const std::string right = text.substr(comma + 1, text.size() - comma - 2);
  dot.set(Attribute::of_text(Attr::kOperandPrecision, "{" + right + "," + left + "}"));
}

Instruction dot_of_zero(const Site& at) {
  return is_all(at.first, 0) || is_all(at.second, 0) ? filled(at, 0) : Instruction();
}

Instruction dot_of_transpose(const Site& at) {
  for (const Side side : {kLeft, kRight}) {
    const Instruction transpose = at.root.operand(side.operand);
    if (!is(transpose, kTranspose)) continue;
    const Ints permutation = transpose.dimensions();
    if (!std::ranges::is_sorted(pick(permutation, free_dimensions(at.root, side)))) continue;
    std::vector<Instruction> operands = {at.first, at.second};
    operands[side.operand] = transpose.operand(0);
    const Instruction dot = rebuilt(at, at.root, operands);
    for (const Attr key : {side.batch, side.contracting}) {
      set_dimensions(dot, key, pick(permutation, at.root.ints(key)));
    }
    return dot;
  }
  return {};
}

// The transpose reorders the batch, or puts the right operand's dimensions ahead of the left's.
Instruction transpose_of_dot(const Site& at) {
  const Instruction dot = at.first;
  if (!match(dot, dying(plain(kDot)))) return {};
  const Ints permutation = at.root.dimensions();
  const auto batch = std::ssize(dot.ints(kLeft.batch));
  const auto left = std::ssize(free_dimensions(dot, kLeft));
  const Ints batch_order(permutation.begin(), permutation.begin() + batch);
  Ints rest(permutation.begin() + batch, permutation.end());
  if (std::ranges::any_of(rest, [&](int64_t d) { return d < batch; })) return {};
  const bool swaps = !std::ranges::is_sorted(rest);
  if (swaps) {
    std::rotate(rest.begin(), rest.end() - left, rest.end());
    // An algorithm may treat the two sides differently.
    if (!std::ranges::is_sorted(rest) || dot.has(Attr::kAlgorithm)) return {};
  }
  const Instruction copy =
      rebuilt(at, dot, {dot.operand(swaps ? 1 : 0), dot.operand(swaps ? 0 : 1)});
  for (const auto& [to, from] :
       {std::pair(kLeft, swaps ? kRight : kLeft), std::pair(kRight, swaps ? kLeft : kRight)}) {
    set_dimensions(copy, to.batch, pick(dot.ints(from.batch), batch_order));
    set_dimensions(copy, to.contracting, dot.ints(from.contracting));
  }
  if (swaps) swap_precisions(copy);
  return copy;
}

// A sum over batch dimensions contracts them.
Instruction sum_of_dot(const Site& at) {
  const Instruction dot = at.first;
  if (!match(dot, dying(plain(kDot))) || !is_all(at.second, 0)) return {};
  if (reducer_of(at.root) != kAdd) return {};
  const Ints summed = at.root.dimensions();
  const auto batch = std::ssize(dot.ints(kLeft.batch));
  if (std::ranges::any_of(summed, [&](int64_t d) { return d >= batch; })) return {};
  const Instruction copy = rebuilt(at, dot, dot.operands());
  for (const Side side : {kLeft, kRight}) {
    const Ints old_batch = dot.ints(side.batch);
    set_dimensions(copy, side.batch, pick(old_batch, others(batch, summed)));
    set_dimensions(copy, side.contracting,
                   joined(dot.ints(side.contracting), pick(old_batch, summed)));
  }
  return copy;
}

Instruction dot_to_multiply(const Site& at) {
  const IntSpan dimensions = at.shape.dimensions();
  if (sizes(at.first) != dimensions || sizes(at.second) != dimensions) return {};
  if (at.first.type() != at.type || at.second.type() != at.type) return {};
  for (const Attr key : {kLeft.batch, kRight.batch}) {
    const IntSpan batch = peek(at.root, key);
    if (batch.size() != dimensions.size() || !std::ranges::is_sorted(batch)) return {};
  }
  return at.root.has(Attr::kAlgorithm) ? Instruction() : at.build.multiply(at.first, at.second);
}

}  // namespace

Family dot_rules() {
  return {
      {"dot-of-zero",
       "a dot or a convolution with zeros becomes zeros (floats: fast-math)",
       {kDot, kConvolution},
       Needs::kRing,
       dot_of_zero},
      {"dot-of-transpose",
       "a dot reads what was transposed by other dimension numbers",
       {kDot},
       Needs::kPlain,
       dot_of_transpose},
      {"transpose-of-dot",
       "a dot gives its result already transposed",
       {kTranspose},
       Needs::kPlain,
       transpose_of_dot},
      {"sum-of-dot",
       "a sum over a dot's batch joins the dot (floats: fast-math)",
       {kReduce},
       Needs::kRing,
       sum_of_dot},
      {"dot-to-multiply",
       "a dot with only batch dimensions becomes a product (floats: fast-math)",
       {kDot},
       Needs::kRing,
       dot_to_multiply},
  };
}

}  // namespace hlod::algsimp
