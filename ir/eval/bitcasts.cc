// Kernels that read the same bits as another type or shape.
#include <algorithm>

#include "ir/eval/element.h"
#include "ir/eval/indexing.h"
#include "ir/eval/operation.h"

namespace hlod::eval {
namespace {

// Takes `array` as a little-endian stream with `from_bits` per element.
Literal reinterpret(const Literal& array, int64_t from_bits, const Shape& shape, int64_t to_bits) {
  if (shape.element_count() * to_bits > array.shape().element_count() * from_bits) {
    throw Error("its result has more bits than its operand");
  }
  // Six bits do not divide a byte.
  if (from_bits != to_bits && std::max(from_bits, to_bits) % std::min(from_bits, to_bits) != 0)
    throw Error("the width of one type is no multiple of the other's");
  Literal result(shape);
  const auto bit_at = [&](int64_t bit) {
    if (from_bits < 8) return array.bytes()[bit / from_bits] >> bit % from_bits & std::byte{1};
    return array.bytes()[bit / 8] >> bit % 8 & std::byte{1};
  };
  const int64_t bits_per_byte = std::min<int64_t>(to_bits, 8);
  const std::span<std::byte> bytes = result.bytes();
  if (from_bits >= 8 && to_bits >= 8) {
    std::copy_n(array.bytes().data(), bytes.size(), bytes.data());
  } else {
    for (int64_t bit = 0; bit < std::ssize(bytes) * bits_per_byte; ++bit) {
      bytes[bit / bits_per_byte] |= bit_at(bit) << bit % bits_per_byte;
    }
  }
  normalize_narrow_elements(result);
  return result;
}

int64_t stored_bits(const Shape& shape) {
  const int64_t packed = shape.layout().element_bits;
  const int64_t whole_bytes = int64_t{8} * byte_width(shape.type());
  return whole_bytes == 8 && packed > 0 && packed < 8 ? packed : whole_bytes;
}

}  // namespace

Literal run_bitcast(const Operation& op) {
  op.budget.require(value_bytes(op.operand(0).shape()) + 2 * value_bytes(op.shape));
  const Shape& from = op.declared_operand(0);
  const Ints order = major_to_minor(op.shape);
  const Ints from_order = major_to_minor(from);
  const bool is_row_major = std::ranges::is_sorted(order);
  if (is_row_major && std::ranges::is_sorted(from_order) &&
      op.operand(0).shape().type() == op.shape.type() &&
      op.operand(0).shape().element_count() == op.shape.element_count())
    return run_reshape(op);
  const Shape in_memory =
      is_row_major ? op.shape : Shape::array(op.shape.type(), pick(op.shape.dimensions(), order));
  const auto read = [&](const Literal& bits) {
    return reinterpret(bits, stored_bits(from), in_memory,
                       stored_bits(from.type() == op.shape.type() ? from : op.shape));
  };
  Literal result = std::ranges::is_sorted(from_order) ? read(op.operand(0))
                                                      : read(transposed(op.operand(0), from_order));
  if (is_row_major) return result;
  return transposed(result, inverse_permutation(order));
}

Literal run_bitcast_convert(const Operation& op) {
  return reinterpret(op.operand(0), bit_width(op.operand(0).shape().type()), op.shape,
                     bit_width(op.shape.type()));
}

}  // namespace hlod::eval
