// The dots and convolution. They put their operands in a standard order, sum in a wide type, and
// round once.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "ir/core/attribute_views.h"
#include "ir/core/element_codec.h"
#include "ir/eval/indexing.h"
#include "ir/eval/operation.h"
#include "ir/eval/wide_arrays.h"
#include "ir/eval/windows.h"

namespace hlod::eval {
namespace {

constexpr double kStepsPerProduct = 1.0 / 16;

// Calls `compute` with a zero of the type to sum in.
template <typename Compute>
Literal in_wide_type(const Operation& op, Compute compute) {
  const ElementType type = op.shape.type();
  op.require_scratch(is_complex(type) ? 32 : 12);
  if (is_complex(type)) return compute(Complex());
  return is_float(type) ? compute(0.0) : compute(uint64_t{0});
}

template <typename Number>
void add_scaled_row(Number* __restrict sums, const Number* __restrict row, Number factor,
                    int64_t size) {
  // Blocks of a fixed size get vector instructions at -O2.
  constexpr int64_t kBlock = 4;
  int64_t i = 0;
  for (; i + kBlock <= size; i += kBlock) {
    for (int64_t j = 0; j < kBlock; ++j) sums[i + j] += factor * row[i + j];
  }
  for (; i < size; ++i) sums[i] += factor * row[i];
}

// The dimensions of a dot's operand, by role.
struct DotSide {
  DotSide(const Shape& shape, const Ints& batch, const Ints& contracting, const Ints& group)
      : shape(shape),
        batch(batch),
        contracting(contracting),
        free(other_dimensions(shape.rank(), joined({batch, contracting, group}))) {}
  int64_t size(IntSpan dimensions) const { return product(pick(shape.dimensions(), dimensions)); }

  Shape shape;
  Ints batch, contracting, free;
};

// Which group of a ragged dot each element of the left operand is in. A plain dot has one group.
class RaggedGroups {
 public:
  static constexpr int64_t kNone = -1;

  RaggedGroups(const Operation& op, const DotSide& left) {
    if (op.instruction.opcode != Opcode::kRaggedDot) return;
    const int64_t ragged = op.ints(Attr::kLhsRaggedDims)[0];
    splits_batch_ = std::ranges::count(left.batch, ragged) > 0;
    splits_sum_ = std::ranges::count(left.contracting, ragged) > 0;
    const Ints& peers = splits_batch_ ? left.batch : splits_sum_ ? left.contracting : left.free;
    const auto position = std::ranges::find(peers, ragged);
    length_ = left.shape.dimension(ragged);
    inner_ = left.size({position + 1, peers.end()});
    outer_ = left.size({peers.begin(), position});
    read_sizes(op.operand(2), splits_batch_ ? outer_ : left.size(left.batch) * outer_);
  }

  // Whether the groups divide the contracting dimension, and so each has a result of its own.
  bool splits_sum() const { return splits_sum_; }

  int64_t of(int64_t batch, int64_t row, int64_t term) const {
    if (groups_.empty()) return 0;
    if (splits_batch_) return groups_[batch / inner_];
    return groups_[batch * outer_ * length_ + (splits_sum_ ? term : row) / inner_];
  }

 private:
  void read_sizes(const Literal& sizes, int64_t lines) {
    const int64_t count = sizes.shape().dimensions().back();
    const bool is_shared = sizes.shape().rank() == 1;
    if (!is_shared && sizes.shape().element_count() != lines * count) {
      throw Error("its group sizes do not match its left operand");
    }
    groups_.assign(lines * length_, kNone);
    for (int64_t line = 0; line < lines; ++line) {
      for (int64_t group = 0, start = 0; group < count; ++group) {
        const int64_t size = std::clamp<int64_t>(
            index_at(sizes, is_shared ? group : line * count + group), 0, length_ - start);
        std::fill_n(groups_.begin() + line * length_ + start, size, group);
        start += size;
      }
    }
  }

  bool splits_batch_ = false, splits_sum_ = false;
  int64_t outer_ = 1, length_ = 1, inner_ = 1;
  Ints groups_;
};

Literal contract(const Operation& op, const Literal& lhs, const Literal& rhs) {
  if (lhs.shape().element_count() == 0) return Literal(op.shape);
  const Ints& group_dimensions = op.ints(Attr::kRhsGroupDims);
  const DotSide left(lhs.shape(), op.ints(Attr::kLhsBatchDims), op.ints(Attr::kLhsContractingDims),
                     {});
  const DotSide right(rhs.shape(), op.ints(Attr::kRhsBatchDims), op.ints(Attr::kRhsContractingDims),
                      group_dimensions);
  const int64_t batches = left.size(left.batch), rows = left.size(left.free);
  const int64_t terms = left.size(left.contracting), columns = right.size(right.free);
  op.budget.spend(static_cast<double>(lhs.shape().element_count()) *
                      (1 + kStepsPerProduct * static_cast<double>(columns)) +
                  static_cast<double>(rhs.shape().element_count()));
  return in_wide_type(op, [&]<typename Number>(Number) {
    const RaggedGroups groups(op, left);
    const auto a =
        widened<Number>(transposed(lhs, joined({left.batch, left.free, left.contracting})));
    const auto b = widened<Number>(
        transposed(rhs, joined({group_dimensions, right.batch, right.contracting, right.free})));
    std::vector<Number> sums(op.shape.element_count());
    for (int64_t row = 0; row < batches * rows; ++row) {
      const int64_t batch = row / rows, row_in_batch = row % rows;
      for (int64_t term = 0; term < terms; ++term) {
        const int64_t group = groups.of(batch, row_in_batch, term);
        if (group == RaggedGroups::kNone) continue;
        const int64_t to = groups.splits_sum() ? group * batches * rows + row : row;
        const int64_t from =
            (group_dimensions.empty() ? batch : group * batches + batch) * terms + term;
        add_scaled_row(&sums[to * columns], &b[from * columns], a[row * terms + term], columns);
      }
    }
    return narrowed(sums, op.shape);
  });
}

// Each element of `scales` covers a block of `array`.
Literal scaled(const Literal& array, const Literal& scales) {
  const Ints& sizes = array.shape().dimensions();
  const Ints& blocks = scales.shape().dimensions();
  if (scales.shape().element_count() == 0 || (!blocks.empty() && blocks.size() != sizes.size())) {
    throw Error("its scales do not match their operand");
  }
  Literal result(Shape::array(ElementType::kF64, sizes));
  int64_t i = 0;
  for_each_index(sizes, [&](IntSpan index) {
    int64_t block = 0;
    for (size_t d = 0; d < blocks.size(); ++d)
      block = block * blocks[d] + index[d] / ((sizes[d] + blocks[d] - 1) / blocks[d]);
    result.set_real(i, array.real(i) * scales.real(block));
    ++i;
  });
  return result;
}

// Unlike a dot, a convolution of integers clamps its sums, in XLA's evaluator as in cuDNN.
void saturate(std::vector<uint64_t>& sums, ElementType type) {
  if (!is_integer(type) || bit_width(type) == 64) return;
  for (uint64_t& sum : sums)
    sum = std::clamp(static_cast<int64_t>(sum), lowest_integer(type), highest_integer(type));
}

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

Ints spatial_between(int64_t first, IntSpan spatial, int64_t last) {
  return joined({{&first, 1}, spatial, {&last, 1}});
}

}  // namespace

Literal run_dot(const Operation& op) { return contract(op, op.operand(0), op.operand(1)); }

Literal run_scaled_dot(const Operation& op) {
  op.require_scratch(24);
  return contract(op, scaled(op.operand(0), op.operand(2)), scaled(op.operand(1), op.operand(3)));
}

Literal run_convolution(const Operation& op) {
  const std::string_view kind = op.attributes().text(Attr::kConvolutionKind);
  if (kind == "dgrad" || kind == "wgrad")
    throw Error("only a backend knows what its kind computes");
  const Value lhs = dense_operand(op, 0), rhs = dense_operand(op, 1);
  const Shape &input = lhs.array().shape(), &kernel = rhs.array().shape();
  if (input.element_count() == 0 || kernel.element_count() == 0) return Literal(op.shape);
  const ConvolutionDimensions labels = convolution_dimensions_of(op.attributes());
  const int64_t batch_groups = op.attributes().integer(Attr::kBatchGroupCount, 1);
  const int64_t feature_groups = op.attributes().integer(Attr::kFeatureGroupCount, 1);
  const int64_t batches = op.shape.dimension(labels.output_batch);
  const int64_t outputs = op.shape.dimension(labels.output_feature);
  const int64_t inputs = input.dimension(labels.input_feature);
  const int64_t group_inputs = kernel.dimension(labels.kernel_input_feature);
  const int64_t groups = std::max(batch_groups, feature_groups), group_outputs = outputs / groups;
  const Ints input_sizes = pick(input.dimensions(), labels.input_spatial);
  if (op.attributes().has(Attr::kSparsityConfig)) check_dense_shapes(op, input, kernel, labels);
  const Ints output_sizes = pick(op.shape.dimensions(), labels.output_spatial);
  const int64_t input_pixels = product(input_sizes), output_pixels = product(output_sizes);
  const Ints output_order =
      spatial_between(labels.output_batch, labels.output_spatial, labels.output_feature);
  const double steps_per_tap = static_cast<double>(batches * groups) *
                               static_cast<double>(group_inputs) * kStepsPerProduct *
                               static_cast<double>(group_outputs + 4);
  op.budget.spend(static_cast<double>(input.element_count() + kernel.element_count()));

  return in_wide_type(op, [&]<typename Number>(Number) {
    const auto image = widened<Number>(transposed(
        lhs.array(),
        spatial_between(labels.input_batch, labels.input_spatial, labels.input_feature)));
    const auto weights = widened<Number>(transposed(
        rhs.array(), joined({labels.kernel_spatial,
                             Ints{labels.kernel_input_feature, labels.kernel_output_feature}})));
    std::vector<Number> sums(op.shape.element_count());
    for_each_window(op, input_sizes, output_sizes, [&](int64_t pixel, std::span<const Tap> taps) {
      op.budget.spend(steps_per_tap * static_cast<double>(taps.size()));
      for (int64_t line = 0; line < batches * groups; ++line) {
        const int64_t batch = line / groups, group = line % groups;
        const int64_t input_batch = batch_groups > 1 ? group * batches + batch : batch;
        const int64_t first_input = feature_groups > 1 ? group * group_inputs : 0;
        Number* to = &sums[(batch * output_pixels + pixel) * outputs + group * group_outputs];
        for (const Tap tap : taps) {
          const Number* factors =
              &image[(input_batch * input_pixels + tap.input) * inputs + first_input];
          const Number* rows =
              &weights[tap.window * group_inputs * outputs + group * group_outputs];
          for (int64_t i = 0; i < group_inputs; ++i)
            add_scaled_row(to, rows + i * outputs, factors[i], group_outputs);
        }
      }
    });
    if constexpr (std::is_same_v<Number, uint64_t>) saturate(sums, op.shape.type());
    const Shape ordered = Shape::array(op.shape.type(), pick(op.shape.dimensions(), output_order));
    return transposed(narrowed(sums, ordered), inverse_permutation(output_order));
  });
}

}  // namespace hlod::eval
