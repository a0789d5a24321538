// Operations that read or write parts of an array.
#include <algorithm>

#include "ir/verify/contiguous_slice.h"
#include "ir/verify/rules/rules.h"
#include "ir/verify/window_keys.h"

namespace hlod::verify {
namespace {

// One integer for each dimension, from operand `first` on: as scalars, or in one vector.
void expect_start_indices(Check& check, int64_t first, int64_t rank) {
  if (check.operand_count() == first + 1 && check.array(first).rank() == 1) {
    check.expect_type(first, is_integer(check.operand(first).type()), "integer");
    check.expect_dimensions(first, Ints{rank});
    return;
  }
  check.require_operands(first + rank);
  for (int64_t i = first; i < check.operand_count(); ++i) {
    const ElementType type = check.array(i).type();
    if (!check.expect_type(i, is_integer(type), "integer")) continue;
    if (is_integer(check.operand(first).type())) check.expect_type_of(i, first);
    check.expect_scalar(i);
  }
}

void require_sizes_within(Check& check, Attr key, const Shape& operand) {
  const Ints& sizes = check.ints(key);
  check.require_entries(key, std::ssize(sizes), operand.rank());
  for (int64_t d = 0; d < operand.rank(); ++d) {
    if (sizes[d] >= 0 && sizes[d] <= operand.dimension(d)) continue;
    check.fail(key, Code::kOutOfRange, "a slice of size ", sizes[d], " does not fit dimension ", d,
               " of ", operand);
  }
}

void require_ascending(Check& check, Attr key) {
  if (std::ranges::is_sorted(check.ints(key))) return;
  check.fail(key, Code::kInvalidAttribute, key, " must be in ascending order");
}

// What a dimension of the array of windows runs along.
struct WindowAxis {
  bool is_within_window;
  int64_t dimension;  // Of the operand if so, else of the indices.
};
using WindowAxes = absl::InlinedVector<WindowAxis, 8>;

// One past the last dimension stands for vectors of one index.
int64_t index_vector_dimension(Check& check, const Shape& indices) {
  const int64_t d = check.attributes().integer(Attr::kIndexVectorDim);
  if (d != indices.rank()) check.require_in_range(Attr::kIndexVectorDim, d, indices.rank());
  return d;
}

void require_paired_batches(Check& check, const WindowKeys& keys, const Shape& indices,
                            int64_t vector_dimension) {
  const Ints& of_operand = check.ints(keys.operand_batching);
  const Ints& of_indices = check.ints(keys.indices_batching);
  check.require_entries(keys.indices_batching, std::ssize(of_indices), std::ssize(of_operand));
  DimensionSet taken;
  if (vector_dimension < indices.rank()) taken.insert(vector_dimension);
  check.dimension_set(keys.indices_batching, indices.rank(), taken);
  for (size_t i = 0; i < of_operand.size(); ++i) {
    const int64_t size = check.operand(0).dimension(of_operand[i]);
    if (size == indices.dimension(of_indices[i])) continue;
    check.fail(keys.indices_batching, Code::kOperandShape, "batch dimensions differ: ", size,
               " in the operand, ", indices.dimension(of_indices[i]), " in the indices");
  }
}

WindowAxes window_axes(Check& check, const WindowKeys& keys, int64_t indices_operand) {
  const Shape& operand = check.array(0);
  const Shape& indices = check.array(indices_operand);
  check.expect_type(indices_operand, is_integer(indices.type()), "integer");
  const int64_t vector_dimension = index_vector_dimension(check, indices);
  const bool has_vectors = vector_dimension < indices.rank();
  check.require_entries(keys.index_map, std::ssize(check.ints(keys.index_map)),
                        has_vectors ? indices.dimension(vector_dimension) : 1);

  const DimensionSet batches = check.dimension_set(keys.operand_batching, operand.rank());
  check.dimension_set(keys.index_map, operand.rank());
  for (int64_t d : check.ints(keys.index_map)) {
    if (!batches.contains(d)) continue;
    check
        .report(keys.index_map, Code::kInvalidAttribute, "dimension ", d,
                " is a batch dimension, so its index is ignored")
        .as_warning();
  }
  const DimensionSet absent = check.dimension_set(keys.dropped_dims, operand.rank(), batches);
  require_ascending(check, keys.dropped_dims);
  require_paired_batches(check, keys, indices, vector_dimension);

  const int64_t window_rank = operand.rank() - std::ssize(check.ints(keys.dropped_dims)) -
                              std::ssize(check.ints(keys.operand_batching));
  check.require_entries(keys.window_dims, std::ssize(check.ints(keys.window_dims)), window_rank);
  const int64_t rank = window_rank + indices.rank() - (has_vectors ? 1 : 0);
  check.dimension_set(keys.window_dims, rank);
  require_ascending(check, keys.window_dims);

  WindowAxes axes;
  for (int64_t d = 0; d < indices.rank(); ++d) {
    if (d != vector_dimension) axes.push_back({false, d});
  }
  auto place = check.ints(keys.window_dims).begin();
  for (int64_t d = 0; d < operand.rank(); ++d) {
    if (!absent.contains(d)) axes.insert(axes.begin() + *place++, {true, d});
  }
  return axes;
}

void expect_updates_fit(Check& check, int64_t count, const WindowAxes& axes) {
  const int64_t first = count + 1;
  const Shape& updates = check.array(first);
  if (updates.rank() != std::ssize(axes)) {
    check.fail(Operand{first}, Code::kOperandShape, "the updates must have rank ", std::ssize(axes),
               ", found ", updates);
  }
  Dimensions expected;
  for (int64_t d = 0; d < updates.rank(); ++d) {
    const auto [is_within_window, along] = axes[d];
    expected.add(is_within_window
                     ? std::min(updates.dimension(d), check.operand(0).dimension(along))
                     : check.operand(count).dimension(along));
  }
  for (int64_t i = first; i < check.operand_count(); ++i) {
    check.expect_dimensions(i, expected.sizes());
  }
}

}  // namespace

void slice_rule(Check& check) {
  const Shape& operand = check.array(0);
  const std::vector<SliceDimension> ranges = slice_of(check.attributes());
  check.require_entries(Attr::kSlice, std::ssize(ranges), operand.rank());
  Dimensions result;
  for (int64_t d = 0; d < operand.rank(); ++d) {
    const auto [start, limit, stride] = ranges[d];
    if (start < 0 || start > limit || limit > operand.dimension(d)) {
      check.fail(Attr::kSlice, Code::kOutOfRange, "[", start, ":", limit,
                 "] is no range within dimension ", d, " of ", operand);
    }
    if (stride < 1) {
      check.fail(Attr::kSlice, Code::kOutOfRange, "the stride of dimension ", d,
                 " must be positive, found ", stride);
    }
    const int64_t size = start == limit ? 0 : (limit - start - 1) / stride + 1;
    result.add(size, operand.is_dynamic(d) && size > 1);
  }
  check.result(operand.type(), result);

  if (check.id() && is_marked_in_place(check.attributes()) &&
      std::ranges::equal(result.sizes(), check.declared().dimensions()) &&
      !contiguous_slice_offset(operand, check.instruction())) {
    check.report(Attr::kFrontendAttributes, Code::kNotContiguous,
                 "this slice cannot be in place: ", check.declared().text(),
                 " is no contiguous part of ", operand.text());
  }
}

void dynamic_slice_rule(Check& check) {
  const Shape& operand = check.array(0);
  expect_start_indices(check, 1, operand.rank());
  require_sizes_within(check, Attr::kDynamicSliceSizes, operand);
  Dimensions result;
  for (int64_t size : check.ints(Attr::kDynamicSliceSizes)) {
    const int64_t d = result.rank();
    result.add(size, operand.is_dynamic(d) && size == operand.dimension(d));
  }
  check.result(operand.type(), result);
}

void dynamic_update_slice_rule(Check& check) {
  const Shape& target = check.operand(0);
  const Shape& operand = target.is_buffer() ? target.buffer_contents() : check.array(0);
  const Shape& update = check.array(1);
  check.expect_type(1, same_but_for_precision(update.type(), operand.type()),
                    name_of(operand.type()));
  if (!std::ranges::equal(update.dimensions(), operand.dimensions(), std::less_equal())) {
    check.report(Operand{1}, Code::kOperandShape, "an update of ", update, " does not fit into ",
                 operand);
  }
  expect_start_indices(check, 2, operand.rank());
  // Within a fusion, tiles and memory spaces are only those of the fusion's own operands.
  check.result(target,
               check.exact(check.role().is_fused ? Match::kDimensionOrder : Match::kWholeLayout));
}

void gather_rule(Check& check) {
  const WindowAxes axes = window_axes(check, kGatherKeys, 1);
  const Shape& operand = check.operand(0);
  require_sizes_within(check, Attr::kSliceSizes, operand);
  const Ints& sizes = check.ints(Attr::kSliceSizes);
  for (Attr key : {Attr::kCollapsedSliceDims, Attr::kOperandBatchingDims}) {
    for (int64_t d : check.ints(key)) {
      if (sizes[d] <= 1) continue;
      check.report(Attr::kSliceSizes, Code::kInvalidAttribute, "dimension ", d, " is in ", key,
                   ", so its slice size must be at most 1, found ", sizes[d]);
    }
  }
  Dimensions result;
  for (const auto [is_within_window, d] : axes) {
    if (is_within_window) {
      result.add(sizes[d], operand.is_dynamic(d) && sizes[d] == operand.dimension(d));
    } else {
      result.add(check.operand(1), d);
    }
  }
  check.result(operand.type(), result);
}

void scatter_rule(Check& check) {
  const int64_t count = check.operand_count() / 2;
  if (count == 0 || check.operand_count() % 2 == 0) {
    check.fail(Anchor::kOpcode, Code::kOperandCount,
               "scatter takes arrays, indices, and updates for each array, found ",
               Count{check.operand_count(), "operand"});
  }
  const Shape& first = check.array(0);
  for (int64_t i = 1; i < count; ++i) check.expect_dimensions(i, first.dimensions());
  expect_updates_fit(check, count, window_axes(check, kScatterKeys, count));
  for (int64_t i = 0; i < count; ++i) check.expect_type_of(count + 1 + i, i);
  expect_reducer(check, count);
  reduced_result(check, count, Dimensions(first));
}

}  // namespace hlod::verify
