// Kernels that fold elements together with a computation.
#include <algorithm>

#include "ir/eval/indexing.h"
#include "ir/eval/operation.h"
#include "ir/eval/reducer.h"
#include "ir/eval/windows.h"

namespace hlod::eval {
namespace {

bool is_float_sum(const Module& module, ComputationId computation) {
  const Instruction& root = module[module[computation].root];
  return root.opcode == Opcode::kAdd && is_float(root.shape.type()) &&
         std::ranges::is_permutation(root.operands, module.parameters(computation)) &&
         module.size(computation) == 3;
}

}  // namespace

Literal run_reduce(const Operation& op) {
  const size_t count = op.operands.size() / 2;
  const Literal& input = op.operand(0);
  const Ints kept = other_dimensions(input.shape().rank(), op.ints(Attr::kDimensions));
  const Ints reduced = other_dimensions(input.shape().rank(), kept);
  const auto terms_per_output =
      static_cast<double>(product(pick(input.shape().dimensions(), reduced)));
  op.budget.spend(static_cast<double>(input.shape().element_count()));
  op.budget.require(8 * (terms_per_output + static_cast<double>(op.output(0).element_count())));
  const Ints starts = offsets_along(input.shape(), kept),
             terms = offsets_along(input.shape(), reduced);

  const ComputationId computation = op.instruction.callees[0];
  if (is_float_sum(op.module, computation)) {
    // Rounding after each term would stall a long sum of narrow floats.
    Literal result(op.output(0));
    for (int64_t i = 0; i < std::ssize(starts); ++i) {
      double sum = op.operand(1).real(0);
      for (const int64_t term : terms) sum += input.real(starts[i] + term);
      result.set_real(i, sum);
    }
    return op.shape.is_tuple() ? Literal::tuple({std::move(result)}) : std::move(result);
  }
  Reducer reducer(op, computation, {op, 0, count}, op.operands.subspan(count));
  for (int64_t i = 0; i < std::ssize(starts); ++i) {
    for (const int64_t term : terms) reducer.combine(i, starts[i] + term);
  }
  return std::move(reducer).finish();
}

Literal run_reduce_window(const Operation& op) {
  const size_t count = op.operands.size() / 2;
  Reducer reducer(op, op.instruction.callees[0], {op, 0, count}, op.operands.subspan(count));
  for_each_window(op, op.operand(0).shape().dimensions(), op.output(0).dimensions(),
                  [&](int64_t output, std::span<const Tap> taps) {
                    for (const Tap tap : taps) reducer.combine(output, tap.input);
                  });
  return std::move(reducer).finish();
}

Literal run_select_and_scatter(const Operation& op) {
  const Shape& shape = op.operand(0).shape();
  const ElementReader input(op.operand(0));
  ScalarFunction keeps_first(op, op.instruction.callees[0], {shape.type(), shape.type()},
                             {ElementType::kPred});
  Reducer reducer(op, op.instruction.callees[1], {op, 1, 1}, op.operands.subspan(2));
  for_each_window(op, shape.dimensions(), op.operand(1).shape().dimensions(),
                  [&](int64_t source, std::span<const Tap> taps) {
                    if (taps.empty()) return;
                    int64_t selected = taps[0].input;
                    for (const Tap tap : taps.subspan(1)) {
                      if (keeps_first(input[selected], input[tap.input]).low == 0)
                        selected = tap.input;
                    }
                    reducer.combine(selected, source);
                  });
  return std::move(reducer).finish();
}

}  // namespace hlod::eval
