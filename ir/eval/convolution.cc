// convolution, as one matrix product for each set of windows that have the same taps.
#include <algorithm>
#include <optional>
#include <utility>

#include "ir/core/attribute_views.h"
#include "ir/eval/element.h"
#include "ir/eval/indexing.h"
#include "ir/eval/kernels/matrix_product.h"
#include "ir/eval/operation.h"
#include "ir/eval/windows.h"

namespace hlod::eval {
namespace {

// Operand `side` of a convolution, with the zeros that its sparsity leaves out.
Value dense_operand(const Operation& op, int64_t side) {
  const std::optional<Sparsity> sparsity = sparsity_of(op.attributes(), side);
  if (!sparsity) return op.operands[side];
  const auto [stored, block, dimension, stride, indices] = *sparsity;
  if (stored != 1 || stride != 1)
    throw Error("only one element of each contiguous block may be stored");
  const Literal& values = op.operand(side);
  Ints sizes = values.shape().dimensions();
  if (indices < 2 || indices >= std::ssize(op.operands) ||
      op.operand(indices).shape().dimensions() != sizes || dimension < 0 ||
      dimension >= std::ssize(sizes) || block < 1) {
    throw Error("its sparsity does not match its operands");
  }
  op.budget.require(value_bytes(values.shape()) * static_cast<double>(block));
  const int64_t inner = strides_of(sizes)[dimension];
  sizes[dimension] *= block;
  Literal dense(Shape::array(values.shape().type(), sizes));
  const ElementReader reader(values);
  const ElementWriter writer(dense);
  for (int64_t i = 0; i < values.shape().element_count(); ++i) {
    const int64_t position = index_at(op.operand(indices), i);
    if (position < 0 || position >= block) throw Error("a sparse index is outside its block");
    writer.set((i / inner * block + position) * inner + i % inner, reader[i]);
  }
  return Value::own(std::move(dense), op.budget);
}

// The verifier assumes that a kernel is sparse along its input features, whatever it says.
void check_dense_shapes(const Operation& op, const Shape& input, const Shape& kernel,
                        const ConvolutionDimensions& labels) {
  Ints expected = op.operand(1).shape().dimensions();
  expected[labels.kernel_input_feature] =
      input.dimension(labels.input_feature) / op.attributes().integer(Attr::kFeatureGroupCount, 1);
  Ints stored = input.dimensions();
  stored[labels.input_feature] = op.operand(0).shape().dimension(labels.input_feature);
  if (kernel.dimensions() != expected || stored != op.operand(0).shape().dimensions())
    throw Error("its sparsity does not match its operands");
}

}  // namespace

Literal run_convolution(const Operation& op) {
  const std::string_view kind = op.attributes().text(Attr::kConvolutionKind);
  if (kind == "dgrad" || kind == "wgrad")
    throw Error("only a backend knows what its kind computes");
  const Value lhs = dense_operand(op, 0), rhs = dense_operand(op, 1);
  const Shape &input = lhs.array().shape(), &kernel = rhs.array().shape();
  if (input.element_count() == 0 || kernel.element_count() == 0) return Literal(op.shape);
  const ConvolutionDimensions labels = convolution_dimensions_of(op.attributes());
  if (op.attributes().has(Attr::kSparsityConfig)) check_dense_shapes(op, input, kernel, labels);
  const int64_t batch_groups = op.attributes().integer(Attr::kBatchGroupCount, 1);
  const int64_t feature_groups = op.attributes().integer(Attr::kFeatureGroupCount, 1);
  const int64_t groups = std::max(batch_groups, feature_groups);
  const int64_t batches = op.shape.dimension(labels.output_batch);
  const int64_t inputs = kernel.dimension(labels.kernel_input_feature);  // Of one group.
  const int64_t outputs = op.shape.dimension(labels.output_feature) / groups;
  const Ints from = strides_of(input.dimensions()), by = strides_of(kernel.dimensions()),
             to = strides_of(op.shape.dimensions());

  MatrixProduct common{.columns = {progression(0, by[labels.kernel_output_feature], outputs),
                                   progression(0, to[labels.output_feature], outputs)}};
  const int64_t group_stride = (batch_groups > 1 ? batches * from[labels.input_batch] : 0) +
                               (feature_groups > 1 ? inputs * from[labels.input_feature] : 0);
  for (int64_t group = 0; group < groups; ++group) {
    common.batches.push_back({group * group_stride,
                              group * outputs * by[labels.kernel_output_feature],
                              group * outputs * to[labels.output_feature]});
  }
  op.require_scratch(16);
  // Unlike a dot, a convolution of integers clamps its sums, in XLA's evaluator as in cuDNN.
  Multiplier multiplier(lhs.array(), rhs.array(), op.shape, op.budget, Multiplier::kSaturate);
  const Windows windows(op, pick(input.dimensions(), labels.input_spatial),
                        pick(op.shape.dimensions(), labels.output_spatial));
  windows.for_each_set(
      {pick(from, labels.input_spatial), pick(to, labels.output_spatial),
       pick(by, labels.kernel_spatial)},
      [&](const WindowSet& set) {
        MatrixProduct part = common;
        part.rows = {outer_sum(progression(0, from[labels.input_batch], batches), set.starts),
                     outer_sum(progression(0, to[labels.output_batch], batches), set.outputs)};
        part.terms = {
            outer_sum(set.taps, progression(0, from[labels.input_feature], inputs)),
            outer_sum(set.weights, progression(0, by[labels.kernel_input_feature], inputs))};
        multiplier.compute(std::move(part));
      });
  return std::move(multiplier).finish();
}

}  // namespace hlod::eval
