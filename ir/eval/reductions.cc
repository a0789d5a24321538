// Kernels that fold elements together with a computation.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "ir/core/attribute_views.h"
#include "ir/eval/indexing.h"
#include "ir/eval/kernels/lanes.h"
#include "ir/eval/kernels/matrix_product.h"
#include "ir/eval/operation.h"
#include "ir/eval/reducer.h"
#include "ir/eval/windows.h"

namespace hlod::eval {
namespace {

// Rounding after each term would stall a long sum of narrow floats.
Literal sum_floats(const Operation& op, IntSpan starts, IntSpan terms) {
  const bool is_f32 = op.operand(0).shape().type() == ElementType::kF32;
  op.require_scratch(is_f32 ? 0 : sizeof(double));
  const Literal wide =
      is_f32 ? Literal()
             : convert_array(op.operand(0), op.operand(0).shape().with_type(ElementType::kF64));
  Literal result(op.output(0));
  const ElementType type = result.shape().type();
  const double initial = op.operand(1).real(0);
  for_each_range(
      std::ssize(starts), static_cast<double>(terms.size()), [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; i += kLanes) {
          const IntSpan some = starts.subspan(i, std::min(kLanes, end - i));
          Lanes<double> sums;
          std::fill_n(sums.begin(), some.size(), initial);
          const auto add = [&](const auto* data) {
            add_weighted_sums(data, some, terms, static_cast<const double*>(nullptr), sums.data());
          };
          is_f32 ? add(as<float>(op.operand(0).bytes().data()))
                 : add(as<double>(wide.bytes().data()));
          narrow(type, sums.data(), &result.bytes()[i * byte_width(type)], std::ssize(some));
        }
      });
  std::vector<Literal> outputs;
  outputs.push_back(std::move(result));
  return op.pack(std::move(outputs));
}

// HLO leaves the order open. But a sum of floats rounds differently from its end, and validation
// would blame a pass that moves a pad into its window. So one that validation can run whole keeps
// the usual order, at a cost that this bounds.
bool may_fold_in_reverse(const Operation& op) {
  constexpr double kMostTapsInOrder = 1 << 25;
  using enum Opcode;
  const Opcode opcode = sole_operation(op.module, op.instruction.callees[0]).value_or(kOpaque);
  // Each commutative opcode but one is associative too.
  if (!info(opcode).is(OpcodeInfo::kCommutative) || opcode == kMulhi) return false;
  if (is_exact(op.output(0).type()) || opcode == kMaximum || opcode == kMinimum) return true;
  auto taps = static_cast<double>(op.output(0).element_count());
  for (const WindowDimension& each : window_of(op.attributes()))
    taps *= static_cast<double>(each.size);
  return taps > kMostTapsInOrder;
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
  if (sole_operation(op.module, computation) == Opcode::kAdd && is_float(op.output(0).type()))
    return sum_floats(op, starts, terms);
  Reducer reducer(op, computation, {op, 0, count}, count);
  reducer.fold(progression(0, 1, std::ssize(starts)), starts, terms);
  return std::move(reducer).finish();
}

Literal run_reduce_window(const Operation& op) {
  const size_t count = op.operands.size() / 2;
  const ComputationId computation = op.instruction.callees[0];
  const Ints &input = op.operand(0).shape().dimensions(), &output = op.output(0).dimensions();
  op.require_scratch(16);
  Reducer reducer(op, computation, {op, 0, count}, count);
  if (const auto running = running_windows(op, input, output, may_fold_in_reverse(op))) {
    reducer.fold_running({running->outputs, running->starts, running->taps, running->stops});
  } else {
    Windows(op, input, output)
        .for_each_set({strides_of(input), strides_of(output)}, [&](const WindowSet& set) {
          reducer.fold(set.outputs, set.starts, set.taps);
        });
  }
  return std::move(reducer).finish();
}

Literal run_select_and_scatter(const Operation& op) {
  const Shape& shape = op.operand(0).shape();
  const std::byte* input = op.operand(0).bytes().data();
  const Ints& placements = op.operand(1).shape().dimensions();
  op.require_scratch(16);
  ScalarFunction keeps_first(op, op.instruction.callees[0], {shape.type(), shape.type()},
                             {ElementType::kPred}, product(placements));
  Ints selected(product(placements), -1);
  const Windows::Strides strides{strides_of(shape.dimensions()), strides_of(placements)};
  Windows(op, shape.dimensions(), placements).for_each_set(strides, [&](const WindowSet& set) {
    for (size_t first = 0; first < set.starts.size(); first += kLanes) {
      const IntSpan starts =
          IntSpan(set.starts).subspan(first, std::min<size_t>(kLanes, set.starts.size() - first));
      Ints best(starts.begin(), starts.end());
      for (const int64_t tap : IntSpan(set.taps).subspan(1)) {
        gather_lanes(byte_width(shape.type()), input, 0, best, keeps_first.argument(0));
        gather_lanes(byte_width(shape.type()), input, tap, starts, keeps_first.argument(1));
        keeps_first.call(std::ssize(starts));
        for (size_t i = 0; i < best.size(); ++i) {
          if (keeps_first.result(0)[i] == std::byte{0}) best[i] = starts[i] + tap;
        }
      }
      for (size_t i = 0; i < best.size(); ++i) selected[set.outputs[first + i]] = best[i];
    }
  });
  Reducer reducer(op, op.instruction.callees[1], {op, 1, 1}, 2);
  for (int64_t source = 0; source < std::ssize(selected); ++source) {
    if (selected[source] >= 0) reducer.combine(selected[source], source);
  }
  return std::move(reducer).finish();
}

}  // namespace hlod::eval
