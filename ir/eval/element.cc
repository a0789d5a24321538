#include "ir/eval/element.h"

#include <algorithm>

#include "ir/eval/kernels/lanes.h"

namespace hlod::eval {

using enum ElementType;

Element convert_element(Element element, ElementType from, ElementType to) {
  if (from == to) return element;
  if (!is_exact(from)) return encode(to, decode_complex(from, element));
  const int64_t value = wrap_integer(from, element.low);
  if (is_exact(to)) return from_integer(to, value);
  return {encode_float_from_integer(component_type(to), value, from == kU64)};
}

void convert_into(const Literal& array, Literal& result) {
  const ElementType from = array.shape().type(), to = result.shape().type();
  const auto convert = [&](int64_t begin, int64_t end) {
    const int64_t run = from == to ? end - begin : kLanes;
    for (int64_t i = begin; i < end; i += run) {
      convert_lanes(from, &array.bytes()[i * byte_width(from)], to,
                    &result.bytes()[i * byte_width(to)], std::min(run, end - i));
    }
  };
  for_each_range(result.shape().element_count(), from == to ? 0.5 : 2, convert);
}

Literal convert_array(const Literal& array, const Shape& shape) {
  Literal result(shape);
  convert_into(array, result);
  return result;
}

void normalize_narrow_elements(Literal& array) {
  const ElementType type = array.shape().type();
  if (type != kPred && bit_width(type) >= 8) return;
  for (std::byte& byte : array.bytes()) {
    const auto bits = static_cast<uint64_t>(byte);
    byte = static_cast<std::byte>(is_exact(type) ? wrap_integer(type, bits)
                                                 : bits % (1U << bit_width(type)));
  }
}

int64_t total_order_key(ElementType type, Element element) {
  if (type == kU64) return static_cast<int64_t>(element.low) ^ INT64_MIN;
  if (is_exact(type)) return wrap_integer(type, element.low);
  if (is_complex(type) || float_format(type).specials != FloatFormat::kIeee) {
    return total_order_key(kF64, convert_element(element, type, kF64));
  }
  const uint64_t sign = float_format(type).sign_bit();
  const auto magnitude = static_cast<int64_t>(element.low & (sign - 1));
  return (element.low & sign) != 0 ? ~magnitude : magnitude;
}

}  // namespace hlod::eval
