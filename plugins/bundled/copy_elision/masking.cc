#include "masking.h"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <unordered_set>
#include <vector>

#include "fusions.h"

namespace hlod::sdk {
namespace {

std::vector<Instruction> starts_of(Instruction access) {
  std::vector<Instruction> operands = access.operands();
  operands.erase(operands.begin(), operands.begin() + (access.is(Opcode::kDynamicSlice) ? 1 : 2));
  return operands;
}

Instruction select_by(const Builder& builder, const Mask& mask, Instruction predicate,
                      Instruction counted, Instruction ignored) {
  return builder.shaped(counted.shape())
      .select(predicate, mask.when ? counted : ignored, mask.when ? ignored : counted);
}

// Inside a fusion, only the elements that are read of it are ever computed.
Instruction spread(const Builder& builder, Instruction parameter, const Mask& mask, Shape array) {
  return builder.broadcast(parameter, array.with_type(ElementType::kPred), mask.dimensions);
}

void mask_window(Instruction fusion, const Mask& mask) {
  const Instruction update = fusion.callee().root();
  const Shape window = update.operand(1).shape();
  const Builder builder(update);
  const auto window_of = [&](Instruction array) {
    std::vector<Instruction> operands = starts_of(update);
    operands.insert(operands.begin(), array);
    return builder.shaped(window.with_type(array.type()))
        .make(Opcode::kDynamicSlice, operands,
              {Attribute::of_ints(Attr::kDynamicSliceSizes, window.dimensions())});
  };
  const Instruction parameter = add_operand(fusion, mask.value);
  const Instruction predicate = mask.dimensions.empty()
                                    ? spread(builder, parameter, mask, window)
                                    : window_of(spread(builder, parameter, mask, update.shape()));
  const Instruction old = window_of(update.operand(0));
  update.set_operand(1, select_by(builder, mask, predicate, update.operand(1), old));
  tidy_operands(fusion);
}

// The mask's value at each of the places that a scatter's indices name.
Instruction gather_mask(const Builder& builder, Instruction everywhere, Instruction indices,
                        Instruction scatter) {
  const int64_t rank = scatter.shape().rank(), count = indices.shape().dimension(0);
  Ints offsets(rank), sizes(rank + 1, 1);
  std::iota(offsets.begin(), offsets.end(), 1);
  sizes[0] = count;
  const Ints ones(rank, 1), none, map = scatter.ints(Attr::kScatterDimsToOperandDims);
  const Instruction found = builder.shaped(everywhere.shape().with_dimensions(sizes))
                                .make(Opcode::kGather, {everywhere, indices},
                                      {Attribute::of_ints(Attr::kOffsetDims, offsets),
                                       Attribute::of_ints(Attr::kCollapsedSliceDims, none),
                                       Attribute::of_ints(Attr::kStartIndexMap, map),
                                       Attribute::of_integer(Attr::kIndexVectorDim, 1),
                                       Attribute::of_ints(Attr::kSliceSizes, ones)});
  const Instruction flat =
      builder.shaped(found.shape().with_dimensions({count})).unary(Opcode::kBitcast, found);
  return builder.broadcast(flat, indices.shape().with_type(ElementType::kPred), {0});
}

// A scatter skips the windows that lie outside the array, whatever its combiner.
void mask_indices(Instruction fusion, const Mask& mask) {
  const Instruction scatter = fusion.callee().root();
  FusionBuilder masked(fusion, "masked_indices");
  const Builder builder = masked.body();
  const Instruction indices = masked.take(step_behind(fusion, scatter.operand(1)));
  const Instruction parameter = masked.take(mask.value);
  const Instruction predicate =
      mask.dimensions.empty()
          ? spread(builder, parameter, mask, indices.shape())
          : gather_mask(builder, spread(builder, parameter, mask, scatter.shape()), indices,
                        scatter);
  const int64_t beyond = std::ranges::max(scatter.shape().dimensions());
  const Instruction outside =
      builder.broadcast(builder.integer_scalar(indices.type(), beyond), indices.shape());
  const Instruction step = masked.finish(select_by(builder, mask, predicate, indices, outside));
  scatter.set_operand(1, add_operand(fusion, step));
  tidy_operands(fusion);
  scatter.erase(Attr::kIndicesAreSorted);
  scatter.erase(Attr::kUniqueIndices);
}

int64_t window_size(Instruction scatter, int64_t dimension) {
  const Ints inserted = scatter.ints(Attr::kInsertedWindowDims);
  if (std::ranges::count(inserted, dimension) > 0) return 1;
  const auto earlier = std::ranges::count_if(inserted, [&](int64_t d) { return d < dimension; });
  return scatter.operand(2).shape().dimension(
      scatter.ints(Attr::kUpdateWindowDims)[dimension - earlier]);
}

bool can_mask_scatter(Instruction step, Instruction scatter, IntSpan mask_dimensions) {
  const Instruction indices = scatter.operand(1);
  const Ints map = scatter.ints(Attr::kScatterDimsToOperandDims);
  if (scatter.operand_count() != 3 || map.empty() || indices.shape().bit_width() < 32 ||
      std::ranges::max(scatter.shape().dimensions()) > INT32_MAX ||
      !scatter.ints(Attr::kInputBatchingDims).empty()) {
    return false;
  }
  if (!step_behind(step, indices)) return false;
  if (mask_dimensions.empty()) return true;
  // One index must decide the mask for its whole window.
  return indices.shape().rank() == 2 && scatter.integer(Attr::kIndexVectorDim) == 1 &&
         std::ranges::all_of(mask_dimensions,
                             [&](int64_t d) { return window_size(scatter, d) == 1; });
}

}  // namespace

int64_t bytes_written(Instruction update) {
  return update.operand(update.is(Opcode::kScatter) ? 2 : 1).shape().byte_size();
}

bool is_only_updated(Instruction array, Instruction update) {
  std::vector<Instruction> work;
  for (const Use use : array.uses()) {
    if (use.user == update && use.operand == 0) continue;
    if (!use.user.is(Opcode::kDynamicSlice) || !update.is(Opcode::kDynamicUpdateSlice) ||
        use.user.shape() != update.operand(1).shape() || starts_of(use.user) != starts_of(update)) {
      return false;
    }
    work.push_back(use.user);
  }
  std::unordered_set<Instruction> seen;
  for (size_t i = 0; i < work.size(); ++i) {
    for (const Use use : work[i].uses()) {
      if (use.user == update && use.operand == 1) continue;
      const bool keeps_places = use.user.is_elementwise() || use.user.is(Opcode::kBitcast);
      if (!keeps_places || use.user.shape().element_count() != work[i].shape().element_count()) {
        return false;
      }
      if (seen.insert(use.user).second) work.push_back(use.user);
    }
  }
  return true;
}

bool can_mask(Instruction update, IntSpan mask_dimensions) {
  const Instruction operation = operation_of(update);
  if (operation.is(Opcode::kScatter)) return can_mask_scatter(update, operation, mask_dimensions);
  const std::vector<Instruction> starts = starts_of(operation);
  return !starts.empty() && starts[0].shape().is_scalar();
}

void apply_mask(Instruction fusion, const Mask& mask) {
  (fusion.callee().root().is(Opcode::kScatter) ? mask_indices : mask_window)(fusion, mask);
}

}  // namespace hlod::sdk
