#include "ir/eval/kernels/scalar_operation.h"

#include <algorithm>
#include <cmath>

#include "ir/eval/kernels/arithmetic.h"
#include "support/error.h"

namespace hlod::eval {

using enum ElementType;

bool ScalarOperation::handles(Opcode opcode) {
  // clang-format off
  switch (opcode) {
    case Opcode::kBitcastConvert: case Opcode::kCopy: case Opcode::kMap: case Opcode::kRng:
      return false;
    default:
      return info(opcode).is(OpcodeInfo::kElementwise);
  }
  // clang-format on
}

ScalarOperation::ScalarOperation(Opcode opcode, const Attributes& attributes,
                                 std::span<const ElementType> operand_types,
                                 ElementType result_type)
    : opcode_(opcode), result_type_(result_type) {
  types_.fill(operand_types[0]);
  std::ranges::copy(operand_types, types_.begin());
  if (opcode == Opcode::kCompare) {
    const std::string_view direction = attributes.text(Attr::kDirection);
    if (direction.starts_with('L')) true_outcomes_ |= kLess;
    if (direction.starts_with('G')) true_outcomes_ |= kGreater;
    if (direction.find('E') != std::string_view::npos) true_outcomes_ |= kEqual;
    if (direction == "NE") true_outcomes_ = kLess | kGreater | kUnordered;
    is_total_order_ = attributes.text(Attr::kType) == "TOTALORDER" || is_exact(types_[0]);
  } else if (opcode == Opcode::kReducePrecision) {
    exponent_bits_ = attributes.integer(Attr::kExponentBits);
    mantissa_bits_ = attributes.integer(Attr::kMantissaBits);
  }
}

Element ScalarOperation::operator()(const Operands& operands) const {
  const auto [a, b, c] = operands;
  switch (opcode_) {
    case Opcode::kCompare:
      return {(compare(a, b) & true_outcomes_) != 0};
    case Opcode::kConvert:
      return convert_element(a, types_[0], result_type_);
    case Opcode::kSelect:
      return a.low != 0 ? convert_element(b, types_[1], result_type_)
                        : convert_element(c, types_[2], result_type_);
    case Opcode::kReducePrecision:
      return reduce_precision(a);
    case Opcode::kStochasticConvert:
      return stochastic_convert(a, b);
    default:
      break;
  }
  const ElementType type = types_[0];
  if (is_float(type)) return on_floats(operands);
  if (is_complex(type)) return on_complex(operands);
  const auto apply = [&](Opcode opcode, Element x, Element y) {
    return from_integer(result_type_, integer_arithmetic(opcode, type, wrap_integer(type, x.low),
                                                         wrap_integer(type, y.low)));
  };
  if (opcode_ == Opcode::kClamp) return apply(Opcode::kMinimum, apply(Opcode::kMaximum, b, a), c);
  return apply(opcode_, a, b);
}

Element ScalarOperation::on_floats(const Operands& operands) const {
  const ElementType type = types_[0];
  const double a = decode_float(type, operands[0].low),
               b = decode_float(types_[1], operands[1].low);
  switch (opcode_) {
    case Opcode::kClamp:
      return encode(result_type_, real_arithmetic(Opcode::kMinimum, type,
                                                  real_arithmetic(Opcode::kMaximum, type, b, a),
                                                  decode_float(types_[2], operands[2].low)));
    case Opcode::kComplex:
      return encode(result_type_, {a, b});
    case Opcode::kIsFinite:
      return {std::isfinite(a)};
    default:
      return encode(result_type_, real_arithmetic(opcode_, type, a, b));
  }
}

Element ScalarOperation::on_complex(const Operands& operands) const {
  return encode(result_type_,
                complex_arithmetic(opcode_, types_[0], decode_complex(types_[0], operands[0]),
                                   decode_complex(types_[1], operands[1])));
}

ScalarOperation::Outcome ScalarOperation::compare(Element a, Element b) const {
  const auto order = [](auto x, auto y) {
    if (x == y) return kEqual;
    if (x < y) return kLess;
    return x > y ? kGreater : kUnordered;
  };
  if (is_total_order_ && !is_complex(types_[0])) {
    const ElementType common = types_[0] == types_[1] ? types_[0] : kF64;
    return order(total_order_key(common, convert_element(a, types_[0], common)),
                 total_order_key(common, convert_element(b, types_[1], common)));
  }
  const Complex x = decode_complex(types_[0], a), y = decode_complex(types_[1], b);
  return x.real() == y.real() ? order(x.imag(), y.imag()) : order(x.real(), y.real());
}

// Rounds the mantissa to even. What the exponent then cannot hold becomes zero or infinity.
Element ScalarOperation::reduce_precision(Element element) const {
  const ElementType wide = types_[0] == kF64 ? kF64 : kF32;
  const FloatFormat& format = float_format(wide);
  uint64_t bits = convert_element(element, types_[0], wide).low;
  if (std::isnan(decode_float(wide, bits)))
    return convert_element(element, types_[0], result_type_);
  if (mantissa_bits_ < format.mantissa_bits) {
    const int64_t dropped = format.mantissa_bits - std::max<int64_t>(mantissa_bits_, 0);
    bits = (bits + (uint64_t{1} << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped
                                                                                      << dropped;
  }
  double value = decode_float(wide, bits);
  if (exponent_bits_ < format.exponent_bits) {
    const int bias = (1 << (std::max<int64_t>(exponent_bits_, 1) - 1)) - 1;
    if (std::abs(value) >= std::ldexp(1.0, bias + 1)) value *= INFINITY;
    if (std::abs(value) < std::ldexp(1.0, 1 - bias)) value *= 0;
  }
  return encode(result_type_, value);
}

// Rounds away from zero if `random`, read as a fraction, is below the part that truncation drops.
Element ScalarOperation::stochastic_convert(Element element, Element random) const {
  if (!is_exact(result_type_)) throw Error("stochastic-convert runs only with an integer result");
  const double value = decode_complex(types_[0], element).real();
  const double whole = std::trunc(value);
  const double threshold = std::floor(std::ldexp(std::abs(value - whole), bit_width(types_[1])));
  const bool rounds_away = static_cast<double>(random.low) < threshold;
  return encode(result_type_, rounds_away ? whole + std::copysign(1.0, value) : whole);
}

}  // namespace hlod::eval
