#include "ir/verify/contiguous_slice.h"

#include "ir/core/attribute_views.h"

namespace hlod {
namespace {

// Dimensions of size one can stand anywhere in a layout without moving an element.
Ints order_of_long_dimensions(const Layout& layout, const Shape& result) {
  Ints order = layout.minor_to_major;
  std::erase_if(order, [&](int64_t d) { return result.dimension(d) == 1; });
  return order;
}

bool stores_elements_alike(const Shape& operand, const Shape& result) {
  const Layout& from = operand.layout();
  const Layout& to = result.layout();
  return operand.type() == result.type() && from.element_bits == to.element_bits &&
         from.memory_space == to.memory_space && from.tiles.empty() && to.tiles.empty() &&
         from.tail_padding_elements == 1 && to.tail_padding_elements == 1 &&
         order_of_long_dimensions(from, result) == order_of_long_dimensions(to, result);
}

// In elements. From minor to major, a run is whole dimensions, part of one, and then one index
// of each that is left.
std::optional<int64_t> start_of_run(const Shape& operand, const Shape& result,
                                    const std::vector<SliceDimension>& ranges) {
  int64_t start = 0;
  int64_t step = 1;
  bool is_whole = true;
  for (int64_t d : operand.layout().minor_to_major) {
    const int64_t size = result.dimension(d);
    if (size < 0 || ranges[d].start < 0 || ranges[d].start > operand.dimension(d) - size) return {};
    if (size > 1 && (!is_whole || ranges[d].stride != 1)) return {};
    is_whole &= size == operand.dimension(d);
    start += ranges[d].start * step;
    step *= operand.dimension(d);
  }
  return start;
}

}  // namespace

std::optional<int64_t> contiguous_slice_offset(const Shape& operand, const Instruction& slice) {
  const Shape& result = slice.shape;
  const std::vector<SliceDimension> ranges = slice_of(slice.attributes);
  if (!operand.is_array() || operand.rank() != result.rank() ||
      operand.rank() != std::ssize(ranges) || operand.dynamic_mask() != 0 ||
      result.dynamic_mask() != 0) {
    return {};
  }
  if (result.is_array() && result.element_count() == 0) return 0;
  if (operand.element_count() == 0) return {};
  if (operand == result) return 0;
  if (!stores_elements_alike(operand, result)) return {};
  const std::optional<int64_t> start = start_of_run(operand, result, ranges);
  if (!start) return {};
  const int64_t packed = operand.layout().element_bits;
  int64_t bits = 0;
  if (__builtin_mul_overflow(*start, packed > 0 ? packed : 8 * byte_width(operand.type()), &bits) ||
      bits % 8 != 0) {
    return {};
  }
  return bits / 8;
}

}  // namespace hlod
