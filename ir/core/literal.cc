#include "ir/core/literal.h"

#include <algorithm>
#include <utility>

#include "ir/core/element_codec.h"

namespace hlod {
namespace {

// The halves of complex element i are components 2i and 2i + 1.
double load_component(const std::byte* data, ElementType type, int64_t component) {
  return decode_float(type, load_bits(data, byte_width(type), component));
}

void store_component(std::byte* data, ElementType type, int64_t component, double value) {
  store_bits(data, byte_width(type), component, encode_float(type, value));
}

}  // namespace

Literal::Literal(Shape shape) : shape_(std::move(shape)) {
  if (shape_.is_array()) bytes_.resize(shape_.element_count() * byte_width(shape_.type()));
  elements_.reserve(shape_.elements().size());
  for (const Shape& element : shape_.elements()) elements_.emplace_back(element);
}

Literal Literal::tuple(std::vector<Literal> elements) {
  std::vector<Shape> shapes;
  shapes.reserve(elements.size());
  for (const Literal& element : elements) shapes.push_back(element.shape());
  Literal result;
  result.shape_ = Shape::tuple(std::move(shapes));
  result.elements_ = std::move(elements);
  return result;
}

Literal Literal::elided(Shape shape) {
  Literal result;
  result.shape_ = std::move(shape);
  result.elided_ = true;
  return result;
}

Literal Literal::as_written(Shape shape, std::string text) {
  Literal result = elided(std::move(shape));
  result.written_text_ = std::move(text);
  return result;
}

bool Literal::is_elided() const {
  return elided_ || std::ranges::any_of(elements_, &Literal::is_elided);
}

int64_t Literal::integer(int64_t i) const {
  const ElementType type = shape_.type();
  if (is_float(component_type(type))) return saturate_to_integer(ElementType::kS64, real(i));
  return wrap_integer(type, load_bits(bytes_.data(), byte_width(type), i));
}

double Literal::real(int64_t i) const {
  const ElementType type = shape_.type();
  if (is_float(type)) return load_component(bytes_.data(), type, i);
  if (is_complex(type)) return load_component(bytes_.data(), component_type(type), 2 * i);
  if (type == ElementType::kU64) return static_cast<double>(static_cast<uint64_t>(integer(i)));
  return static_cast<double>(integer(i));
}

std::complex<double> Literal::complex(int64_t i) const {
  if (!is_complex(shape_.type())) return real(i);
  return {real(i), load_component(bytes_.data(), component_type(shape_.type()), 2 * i + 1)};
}

void Literal::set_integer(int64_t i, int64_t value) {
  const ElementType type = shape_.type();
  if (is_complex(type)) return set_complex(i, static_cast<double>(value));
  store_bits(bytes_.data(), byte_width(type), i,
             is_float(type) ? encode_float_from_integer(type, value, /*is_unsigned=*/false)
                            : wrap_integer(type, value));
}

void Literal::set_real(int64_t i, double value) {
  const ElementType type = shape_.type();
  if (is_float(type)) return store_component(bytes_.data(), type, i, value);
  if (is_complex(type)) return set_complex(i, value);
  set_integer(i, saturate_to_integer(type, value));
}

void Literal::set_complex(int64_t i, std::complex<double> value) {
  if (!is_complex(shape_.type())) return set_real(i, value.real());
  const ElementType half = component_type(shape_.type());
  store_component(bytes_.data(), half, 2 * i, value.real());
  store_component(bytes_.data(), half, 2 * i + 1, value.imag());
}

}  // namespace hlod
