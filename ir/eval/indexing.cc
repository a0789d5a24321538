#include "ir/eval/indexing.h"

#include <numeric>

namespace hlod::eval {

Ints strides_of(IntSpan sizes) {
  Ints strides(sizes.size());
  int64_t stride = product(sizes) == 0 ? 0 : 1;
  for (size_t d = sizes.size(); d-- > 0;) {
    strides[d] = stride;
    stride *= sizes[d];
  }
  return strides;
}

int64_t product(IntSpan sizes) {
  // Unsigned, because the sizes ahead of a zero may be anything.
  return static_cast<int64_t>(
      std::accumulate(sizes.begin(), sizes.end(), uint64_t{1}, std::multiplies<uint64_t>()));
}

int64_t offset_of(IntSpan index, IntSpan strides) {
  return std::inner_product(index.begin(), index.end(), strides.begin(), int64_t{0});
}

Ints pick(IntSpan values, IntSpan positions) {
  Ints picked;
  picked.reserve(positions.size());
  for (const int64_t position : positions) picked.push_back(values[position]);
  return picked;
}

Ints joined(std::initializer_list<IntSpan> lists) {
  Ints all;
  for (const IntSpan list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

Ints other_dimensions(int64_t rank, IntSpan excluded) {
  Ints others;
  for (int64_t d = 0; d < rank; ++d) {
    if (std::ranges::find(excluded, d) == excluded.end()) others.push_back(d);
  }
  return others;
}

Ints inverse_permutation(IntSpan permutation) {
  Ints inverse(permutation.size());
  for (int64_t i = 0; i < std::ssize(permutation); ++i) inverse[permutation[i]] = i;
  return inverse;
}

Ints major_to_minor(const Shape& shape) {
  const Ints& order = shape.layout().minor_to_major;
  return {order.rbegin(), order.rend()};
}

Ints outer_sum(IntSpan outer, IntSpan inner) {
  Ints sums(outer.size() * inner.size());
  auto sum = sums.begin();
  for (const int64_t a : outer) {
    for (const int64_t b : inner) *sum++ = a + b;
  }
  return sums;
}

Ints progression(int64_t first, int64_t step, int64_t count) {
  Ints numbers(count);
  for (int64_t i = 0; i < count; ++i) numbers[i] = first + i * step;
  return numbers;
}

Ints offsets_of(IntSpan sizes, IntSpan strides) {
  if (product(sizes) == 0) return {};
  Ints offsets = {0};
  for (size_t d = 0; d < sizes.size(); ++d) {
    if (sizes[d] > 1) offsets = outer_sum(offsets, progression(0, strides[d], sizes[d]));
  }
  return offsets;
}

Ints offsets_along(const Shape& shape, IntSpan dimensions) {
  return offsets_of(pick(shape.dimensions(), dimensions),
                    pick(strides_of(shape.dimensions()), dimensions));
}

int64_t index_at(const Literal& array, int64_t i) {
  const int64_t index = array.integer(i);
  return index < 0 && array.shape().type() == ElementType::kU64 ? INT64_MAX : index;
}

Literal extract(const Literal& from, const View& source, const Shape& shape) {
  Literal result(shape);
  copy_block(from, source, result, {0, strides_of(result)}, shape.dimensions());
  return result;
}

Literal transposed(const Literal& array, IntSpan permutation) {
  const Shape& shape = array.shape();
  return extract(array, {0, pick(strides_of(array), permutation)},
                 Shape::array(shape.type(), pick(shape.dimensions(), permutation)));
}

Literal filled(const Shape& shape, const Literal& scalar) {
  return extract(scalar, {0, Ints(shape.rank())}, shape);
}

Literal resized(const Literal& array, IntSpan sizes) {
  Literal result(Shape::array(array.shape().type(), Ints(sizes.begin(), sizes.end())));
  Ints common = array.shape().dimensions();
  for (size_t d = 0; d < common.size(); ++d) common[d] = std::min(common[d], sizes[d]);
  copy_block(array, {0, strides_of(array)}, result, {0, strides_of(result)}, common);
  return result;
}

}  // namespace hlod::eval
