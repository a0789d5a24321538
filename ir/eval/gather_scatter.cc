// gather and scatter: mirror images that move blocks between an array and a batch of them.
#include <algorithm>

#include "ir/eval/indexing.h"
#include "ir/eval/operation.h"
#include "ir/eval/reducer.h"
#include "ir/verify/window_keys.h"

namespace hlod::eval {
namespace {

// Calls `visit(offset in the array, offset in the batch)` for the elements of each block. A block
// that sticks out is moved inside if `clamps`, and otherwise left out.
template <typename Visit>
void for_each_block_element(const Operation& op, const WindowKeys& keys, const Shape& array,
                            const Literal& indices, const Shape& batch, bool clamps, Visit visit) {
  if (batch.element_count() == 0) return;
  op.budget.require(value_bytes(op.shape) + 16 * static_cast<double>(batch.element_count()));
  const Ints& array_batching = op.ints(keys.operand_batching);
  const Ints& in_batch = op.ints(keys.window_dims);
  const Ints in_array =
      other_dimensions(array.rank(), joined({op.ints(keys.dropped_dims), array_batching}));
  const Ints block_sizes = pick(batch.dimensions(), in_batch);
  const Ints array_strides = strides_of(array.dimensions()),
             batch_strides = strides_of(batch.dimensions());
  const Ints array_offsets = offsets_of(block_sizes, pick(array_strides, in_array));
  const Ints batch_offsets = offsets_of(block_sizes, pick(batch_strides, in_batch));
  Ints last_start = array.dimensions();
  for (int64_t& start : last_start) --start;
  for (size_t i = 0; i < in_array.size(); ++i) last_start[in_array[i]] -= block_sizes[i] - 1;
  // XLA lets an index name a batch dimension too, where it must not move the block any further.
  for (const int64_t d : array_batching) last_start[d] = 0;

  const int64_t vector_dimension = op.attributes().integer(Attr::kIndexVectorDim);
  const Ints outer = other_dimensions(indices.shape().rank(), {&vector_dimension, 1});
  const Ints index_strides = strides_of(indices), outer_index_strides = pick(index_strides, outer);
  const int64_t vector_stride =
      vector_dimension < indices.shape().rank() ? index_strides[vector_dimension] : 0;
  const Ints outer_batch_strides = pick(batch_strides, other_dimensions(batch.rank(), in_batch));
  const Ints& index_map = op.ints(keys.index_map);
  const Ints& indices_batching = op.ints(keys.indices_batching);

  for_each_index(pick(indices.shape().dimensions(), outer), [&](IntSpan position) {
    int64_t array_start = 0;
    for (int64_t k = 0; k < std::ssize(index_map); ++k) {
      const int64_t wanted =
          index_at(indices, offset_of(position, outer_index_strides) + k * vector_stride);
      const int64_t start = std::clamp<int64_t>(wanted, 0, last_start[index_map[k]]);
      if (start != wanted && !clamps) return;
      array_start += start * array_strides[index_map[k]];
    }
    for (size_t k = 0; k < array_batching.size(); ++k) {
      const int64_t d = indices_batching[k];
      array_start += position[d > vector_dimension ? d - 1 : d] * array_strides[array_batching[k]];
    }
    const int64_t batch_start = offset_of(position, outer_batch_strides);
    for (size_t i = 0; i < array_offsets.size(); ++i)
      visit(array_start + array_offsets[i], batch_start + batch_offsets[i]);
  });
}

}  // namespace

Literal run_gather(const Operation& op) {
  const Shape& array = op.operand(0).shape();
  Literal result(Shape::array(array.type(), op.shape.dimensions()));
  if (array.element_count() == 0) return result;
  const ElementReader reader(op.operand(0));
  const ElementWriter writer(result);
  for_each_block_element(op, kGatherKeys, array, op.operand(1), op.shape, /*clamps=*/true,
                         [&](int64_t from, int64_t to) { writer.set(to, reader[from]); });
  return result;
}

Literal run_scatter(const Operation& op) {
  const size_t count = op.operands.size() / 2;
  const Shape& updates = op.operand(count + 1).shape();
  op.budget.spend(static_cast<double>(updates.element_count()));
  const Shape array = op.operand(0).shape();
  Reducer reducer(op, op.instruction.callees[0], {op, count + 1, count}, 0);
  for_each_block_element(op, kScatterKeys, array, op.operand(count), updates,
                         /*clamps=*/false,
                         [&](int64_t to, int64_t from) { reducer.combine(to, from); });
  return std::move(reducer).finish();
}

}  // namespace hlod::eval
