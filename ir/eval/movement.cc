// Kernels that move elements without looking at them.
#include <algorithm>

#include "ir/core/attribute_views.h"
#include "ir/eval/element.h"
#include "ir/eval/indexing.h"
#include "ir/eval/operation.h"

namespace hlod::eval {
namespace {

Literal extract_from_operand(const Operation& op, const View& view) {
  const Literal& operand = op.operand(0);
  const ElementType type = operand.shape().type();
  Literal result = op.unset_array(type == op.shape.type() ? op.shape : op.shape.with_type(type));
  copy_block(operand, view, result, {0, strides_of(result)}, op.shape.dimensions());
  return result;
}

// Mixed precision lets the operands of one instruction differ in their float types.
Value in_result_type(const Operation& op, size_t i) {
  const Shape& shape = op.operand(i).shape();
  if (shape.type() == op.shape.type()) return op.operands[i];
  return Value::own(op.operands[i].to_literal(shape.with_type(op.shape.type()), op.budget),
                    op.budget);
}

// The block of operand 0 at the start that the operands from `first` on give, moved to lie inside.
View clamped_block(const Operation& op, size_t first, IntSpan sizes) {
  const Shape& whole = op.operand(0).shape();
  View view{0, strides_of(whole.dimensions())};
  for (int64_t d = 0; d < whole.rank(); ++d) {
    // Older HLO has all the indices in one vector.
    const bool is_vector = op.operand(first).shape().rank() == 1;
    const int64_t start =
        is_vector ? index_at(op.operand(first), d) : index_at(op.operand(first + d), 0);
    view.offset += std::clamp<int64_t>(start, 0, whole.dimension(d) - sizes[d]) * view.strides[d];
  }
  return view;
}

// The elements of one dimension that negative padding leaves, and where they go.
struct PaddedRange {
  int64_t first = 0, count = 0, position = 0, step = 0;
};

PaddedRange padded_range(int64_t size, int64_t padded_size, PaddingDimension padding) {
  const int64_t step = size > 1 ? padding.interior + 1 : 1;
  const int64_t last_cut = padding.low < 0 ? -(padding.low + 1) / step : -1;
  if (last_cut >= size - 1) return {};
  const int64_t first = last_cut + 1, position = padding.low + first * step;
  if (position >= padded_size) return {};
  const int64_t count = std::min(size - first, (padded_size - 1 - position) / step + 1);
  return {first, count, position, count > 1 ? step : 0};
}

}  // namespace

Literal run_broadcast(const Operation& op) {
  const Ints strides = strides_of(op.operand(0));
  View view{0, Ints(op.shape.rank())};
  for (int64_t d = 0; d < std::ssize(strides); ++d) {
    if (op.operand(0).shape().dimension(d) > 1)
      view.strides[op.ints(Attr::kDimensions)[d]] = strides[d];
  }
  return extract_from_operand(op, view);
}

Literal run_concatenate(const Operation& op) {
  const int64_t dimension = op.ints(Attr::kDimensions)[0];
  Literal result = op.unset_array(op.shape);
  View target{0, strides_of(result)};
  for (size_t i = 0; i < op.operands.size(); ++i) {
    const Value part = in_result_type(op, i);
    const Ints& sizes = part.array().shape().dimensions();
    copy_block(part.array(), {0, strides_of(sizes)}, result, target, sizes);
    target.offset += sizes[dimension] * target.strides[dimension];
  }
  return result;
}

Literal run_dynamic_slice(const Operation& op) {
  return extract_from_operand(op, clamped_block(op, 1, op.shape.dimensions()));
}

Literal run_dynamic_update_slice(const Operation& op) {
  const Value update = in_result_type(op, 1);
  const Ints& sizes = update.array().shape().dimensions();
  const View target = clamped_block(op, 2, sizes);
  op.budget.spend(static_cast<double>(product(sizes)));
  Literal result = op.take_operand(0, op.shape);
  copy_block(update.array(), {0, strides_of(sizes)}, result, target, sizes);
  return result;
}

Literal run_pad(const Operation& op) {
  const Value operand = in_result_type(op, 0);
  const std::vector<PaddingDimension> padding = padding_of(op.attributes());
  Literal result = op.unset_array(op.shape);
  View source{0, strides_of(operand.array())}, target{0, strides_of(result)};
  copy_block(in_result_type(op, 1).array(), {0, Ints(op.shape.rank())}, result, target,
             op.shape.dimensions());
  Ints sizes;
  for (int64_t d = 0; d < op.shape.rank(); ++d) {
    const PaddedRange range =
        padded_range(operand.array().shape().dimension(d), op.shape.dimension(d), padding[d]);
    source.offset += range.first * source.strides[d];
    target.offset += range.position * target.strides[d];
    target.strides[d] *= range.step;
    sizes.push_back(range.count);
  }
  copy_block(operand.array(), source, result, target, sizes);
  return result;
}

Literal run_reshape(const Operation& op) {
  Literal result = op.unset_array(op.shape);
  convert_into(op.operand(0), result);
  return result;
}

Literal run_reverse(const Operation& op) {
  View view{0, strides_of(op.operand(0))};
  for (const int64_t d : op.ints(Attr::kDimensions)) {
    view.offset += (op.shape.dimension(d) - 1) * view.strides[d];
    view.strides[d] = -view.strides[d];
  }
  return extract_from_operand(op, view);
}

Literal run_slice(const Operation& op) {
  const std::vector<SliceDimension> slice = slice_of(op.attributes());
  View view{0, strides_of(op.operand(0))};
  for (int64_t d = 0; d < op.shape.rank(); ++d) {
    view.offset += slice[d].start * view.strides[d];
    if (op.shape.dimension(d) > 1) view.strides[d] *= slice[d].stride;
  }
  return extract_from_operand(op, view);
}

Literal run_transpose(const Operation& op) {
  return extract_from_operand(op, {0, pick(strides_of(op.operand(0)), op.ints(Attr::kDimensions))});
}

}  // namespace hlod::eval
