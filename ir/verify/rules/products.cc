// Matrix products and convolution. Their results may be of any element type.
#include <algorithm>
#include <optional>
#include <utility>

#include "ir/verify/rules/rules.h"

namespace hlod::verify {
namespace {

void require_paired_sizes(Check& check, Attr left_key, Attr right_key, std::string_view kind) {
  const Ints& left = check.ints(left_key);
  const Ints& right = check.ints(right_key);
  check.require_entries(right_key, std::ssize(right), std::ssize(left));
  for (size_t i = 0; i < left.size(); ++i) {
    if (check.operand(0).dimension(left[i]) == check.operand(1).dimension(right[i])) continue;
    check.fail(Operand{1}, Code::kOperandShape, kind, " dimensions differ: dimension ", left[i],
               " of ", check.operand(0), " and dimension ", right[i], " of ", check.operand(1));
  }
}

// Adds the batch dimensions, then those that each side has to itself.
void dot_result(Check& check, Dimensions result, DimensionSet right_used) {
  const Shape& left = check.array(0);
  const Shape& right = check.array(1);
  DimensionSet left_used = check.dimension_set(Attr::kLhsBatchDims, left.rank());
  left_used = check.dimension_set(Attr::kLhsContractingDims, left.rank(), left_used);
  right_used = check.dimension_set(Attr::kRhsBatchDims, right.rank(), right_used);
  right_used = check.dimension_set(Attr::kRhsContractingDims, right.rank(), right_used);
  require_paired_sizes(check, Attr::kLhsBatchDims, Attr::kRhsBatchDims, "batch");
  require_paired_sizes(check, Attr::kLhsContractingDims, Attr::kRhsContractingDims, "contracting");

  for (int64_t d : check.ints(Attr::kLhsBatchDims)) result.add(left, d);
  for (int64_t d = 0; d < left.rank(); ++d) {
    if (!left_used.contains(d)) result.add(left, d);
  }
  for (int64_t d = 0; d < right.rank(); ++d) {
    if (!right_used.contains(d)) result.add(right, d);
  }
  check.result(check.declared_type_or(wider(left.type(), right.type())), result);
}

bool lists(const Check& check, Attr key, int64_t d) {
  return std::ranges::find(check.ints(key), d) != check.ints(key).end();
}

// Each element of a scale applies to a block of its operand. A scalar stands for no scale.
void expect_scale(Check& check, int64_t scaled, int64_t i) {
  const Shape& operand = check.array(scaled);
  const Shape& scale = check.array(i);
  const auto divides = [](int64_t blocks, int64_t size) {
    return blocks > 0 && size % blocks == 0;
  };
  if (scale.is_scalar() || std::ranges::equal(scale.dimensions(), operand.dimensions(), divides)) {
    return;
  }
  check.report(Operand{i}, Code::kOperandShape, "a scale of ", scale, " does not divide ", operand,
               " into blocks");
}

void require_multiple(Check& check, int64_t i, std::string_view what, int64_t size, Attr key) {
  const int64_t groups = check.attributes().integer(key, 1);
  if (size % groups == 0) return;
  check.fail(Operand{i}, Code::kOperandShape, what, " is ", size, ", no multiple of ", key, "=",
             groups);
}

// A sparse operand comes with indices: in a further operand or, for a kernel in XLA 0.10.2, in a
// pair.
const Shape& stored_kernel(Check& check) {
  int64_t taken = -1;
  for (const int64_t side : {0, 1}) {
    const std::optional<Sparsity> sparsity = sparsity_of(check.attributes(), side);
    if (!sparsity || sparsity->indices_operand == -1) continue;
    const int64_t i = sparsity->indices_operand;
    if (i < 2 || i >= check.operand_count() || i == std::exchange(taken, i)) {
      check.fail(Attr::kSparsityConfig, Code::kOutOfRange, "idx=", i,
                 " must name an operand of its own, after the input and the kernel");
    }
    check.array(i);
  }
  const Shape& kernel = check.operand(1);
  return kernel.tuple_size() == 2 && kernel.element(0).is_array() ? kernel.element(0)
                                                                  : check.array(1);
}

// How many input features one stored element of the kernel stands for.
int64_t kernel_block_size(Check& check) {
  const std::optional<Sparsity> sparsity = sparsity_of(check.attributes(), 1);
  if (!sparsity) return 1;
  if (sparsity->stored == 1) return sparsity->block_size;
  check.fail(Attr::kSparsityConfig, Code::kInvalidAttribute,
             "a sparse kernel stores one element of each block, found ", sparsity->stored);
}

// Returns the size of the result's batch dimension.
int64_t require_groups(Check& check, const Shape& kernel, const ConvolutionDimensions& labels) {
  const int64_t feature_groups = check.attributes().integer(Attr::kFeatureGroupCount, 1);
  const int64_t batch_groups = check.attributes().integer(Attr::kBatchGroupCount, 1);
  if (!check.expect_at_least(Attr::kFeatureGroupCount, 1) ||
      !check.expect_at_least(Attr::kBatchGroupCount, 1)) {
    throw Check::Stop{};
  }
  if (feature_groups > 1 && batch_groups > 1) {
    check.fail(Attr::kBatchGroupCount, Code::kInvalidAttribute,
               "a convolution groups either features or batches, not both");
  }
  const int64_t batch = check.operand(0).dimension(labels.input_batch);
  const int64_t features = check.operand(0).dimension(labels.input_feature);
  const int64_t reads =
      check.product(kernel.dimension(labels.kernel_input_feature), kernel_block_size(check));
  const int64_t writes = kernel.dimension(labels.kernel_output_feature);
  require_multiple(check, 0, "the input's batch size", batch, Attr::kBatchGroupCount);
  require_multiple(check, 0, "the input's feature count", features, Attr::kFeatureGroupCount);
  for (Attr key : {Attr::kFeatureGroupCount, Attr::kBatchGroupCount}) {
    require_multiple(check, 1, "the kernel's output feature count", writes, key);
  }
  if (features / feature_groups != reads) {
    check.report(Operand{1}, Code::kOperandShape, "the kernel's input feature count: expected ",
                 features / feature_groups, ", found ", reads);
  }
  return batch / batch_groups;
}

}  // namespace

void dot_rule(Check& check) { dot_result(check, {}, {}); }

// The groups divide one dimension of the left side. If that is contracted, each group has a
// result of its own; if it is free, each has its own part of the right side.
void ragged_dot_rule(Check& check) {
  const int64_t ragged = check.dimension(Attr::kLhsRaggedDims, check.array(0).rank());
  const Shape& sizes = check.array_of_rank_at_least(2, 1);
  check.expect_type(2, is_integer(sizes.type()), "integer");
  const int64_t groups = sizes.dimensions().back();
  const bool is_contracted = lists(check, Attr::kLhsContractingDims, ragged);
  const bool is_free = !is_contracted && !lists(check, Attr::kLhsBatchDims, ragged);

  const Shape& right = check.array(1);
  const Ints& group_dims = check.ints(Attr::kRhsGroupDims);
  check.require_entries(Attr::kRhsGroupDims, std::ssize(group_dims), is_free ? 1 : 0);
  const DimensionSet grouped = check.dimension_set(Attr::kRhsGroupDims, right.rank());
  if (is_free && right.dimension(group_dims[0]) != groups) {
    check.report(Operand{2}, Code::kOperandShape, "expected sizes for ",
                 Count{right.dimension(group_dims[0]), "group"}, ", found ", sizes);
  }
  Dimensions leading;
  if (is_contracted) leading.add(groups);
  dot_result(check, leading, grouped);
}

void scaled_dot_rule(Check& check) {
  expect_scale(check, 0, 2);
  expect_scale(check, 1, 3);
  if (check.operand(2).is_scalar() && check.operand(3).is_scalar()) {
    check.report(Operand{2}, Code::kOperandShape, "scaled-dot needs a scale that is no scalar");
  }
  dot_rule(check);
}

void convolution_rule(Check& check) {
  const Shape& input = check.array_of_rank_at_least(0, 2);
  const Shape& kernel = stored_kernel(check);
  const Ints& labelled = check.ints(Attr::kDimLabels);
  if (std::ssize(labelled) != 3 * input.rank() || kernel.rank() != input.rank()) {
    check.fail(Attr::kDimLabels, Code::kInvalidAttribute, "dim_labels is for rank ",
               std::ssize(labelled) / 3, ", but the operands are ", input, " and ", kernel);
  }
  for (int64_t d : labelled) check.require_in_range(Attr::kDimLabels, d, input.rank());
  const ConvolutionDimensions labels = convolution_dimensions_of(check.attributes());
  const std::vector<WindowDimension> window = window_of(check.attributes());
  check.require_entries(Attr::kWindow, std::ssize(window), input.rank() - 2);

  Dimensions result(input);
  result.set(labels.output_batch, require_groups(check, kernel, labels),
             input.is_dynamic(labels.input_batch));
  result.set(labels.output_feature, kernel.dimension(labels.kernel_output_feature));
  for (size_t i = 0; i < window.size(); ++i) {
    const int64_t extent = kernel.dimension(labels.kernel_spatial[i]);
    if (window[i].size != extent) {
      check.fail(Attr::kWindow, Code::kInvalidAttribute, "spatial dimension ", i, " has size ",
                 extent, " in the kernel, but ", window[i].size, " in the window");
    }
    const int64_t d = labels.input_spatial[i];
    result.set(labels.output_spatial[i], window_positions(check, window[i], input.dimension(d)),
               input.is_dynamic(d));
  }
  check.result(check.declared_type_or(wider(input.type(), kernel.type())), result);
}

}  // namespace hlod::verify
