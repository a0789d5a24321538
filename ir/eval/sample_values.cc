#include "ir/eval/sample_values.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "ir/core/element_codec.h"
#include "support/error.h"

namespace hlod {
namespace {

double special_real(ElementType type, Random& random) {
  const auto magnitudes =
      std::to_array<double>({0, 0, 1, 0.5, 2, INFINITY, decode_float(type, 1),
                             decode_float(type, float_format(type).largest_finite_bits()), NAN});
  const double magnitude = magnitudes[random.bits() % magnitudes.size()];
  return random.one_in(2) ? magnitude : -magnitude;
}

double sample_real(ElementType type, Sampling sampling, Random& random) {
  if (sampling == Sampling::kSpecial) return special_real(type, random);
  if (sampling == Sampling::kZeros) return random.one_in(2) ? 0.0 : -0.0;
  if (sampling == Sampling::kPositive || type == ElementType::kF8E8M0FNU)
    return 0.5 + 1.5 * random.unit();
  const double value = 2 * random.unit() - 1;
  return sampling == Sampling::kWide ? std::ldexp(value, static_cast<int>(random.between(-12, 12)))
                                     : value;
}

int64_t sample_integer(ElementType type, Sampling sampling, Random& random) {
  if (sampling == Sampling::kZeros) return 0;
  if (type == ElementType::kPred) return random.between(0, 1);
  if (sampling == Sampling::kOrdinary) return random.between(0, 3);
  if (sampling == Sampling::kPositive) return random.between(1, 4);
  if (sampling == Sampling::kWide) return random.between(is_signed_integer(type) ? -16 : 0, 16);
  const int64_t lowest = lowest_integer(type), highest = highest_integer(type);
  const auto values =
      std::to_array<int64_t>({0, 1, -1, lowest, lowest + 1, highest, highest - 1, bit_width(type)});
  return values[random.bits() % values.size()];
}

Literal sample_array(const Shape& shape, Sampling sampling, Random& random) {
  if (shape.has_unbounded_dimension()) {
    throw Error("cannot make up a value of the unbounded shape " + shape.text_without_layout());
  }
  constexpr std::array kMixture = {Sampling::kOrdinary, Sampling::kWide, Sampling::kSpecial};
  const ElementType type = component_type(shape.type());
  Literal array(shape);
  for (int64_t i = 0; i < shape.element_count(); ++i) {
    const Sampling kind =
        sampling == Sampling::kMixed ? kMixture[random.bits() % kMixture.size()] : sampling;
    if (is_float(type)) {
      const double real = sample_real(type, kind, random);
      array.set_complex(i, {real, is_complex(shape.type()) ? sample_real(type, kind, random) : 0});
    } else {
      array.set_integer(i, sample_integer(type, kind, random));
    }
  }
  return array;
}

void collect_arrays(const Literal& value, std::vector<const Literal*>& arrays) {
  if (value.shape().is_array()) arrays.push_back(&value);
  for (const Literal& element : value.elements()) collect_arrays(element, arrays);
}

}  // namespace

Literal sample_value(const Shape& shape, Sampling sampling, Random& random) {
  return build_value(shape,
                     [&](const Shape& array) { return sample_array(array, sampling, random); });
}

Literal build_value(const Shape& shape, absl::FunctionRef<Literal(const Shape&)> next_array) {
  if (shape.is_array()) return next_array(shape);
  if (!shape.is_tuple()) return Literal(shape);
  std::vector<Literal> elements;
  elements.reserve(shape.elements().size());
  for (const Shape& element : shape.elements())
    elements.push_back(build_value(element, next_array));
  return Literal::tuple(std::move(elements));
}

std::vector<const Literal*> arrays_of(const Literal& value) {
  std::vector<const Literal*> arrays;
  collect_arrays(value, arrays);
  return arrays;
}

}  // namespace hlod
