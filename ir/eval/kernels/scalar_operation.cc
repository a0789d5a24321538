#include "ir/eval/kernels/scalar_operation.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <type_traits>
#include <utility>

#include "ir/eval/kernels/arithmetic.h"
#include "ir/eval/kernels/exponentials.h"
#include "ir/eval/kernels/lanes.h"
#include "support/error.h"

namespace hlod::eval {

using enum ElementType;

namespace {

template <typename Word>
void select_lanes(const uint8_t* __restrict which, const Word* __restrict on_true,
                  const Word* __restrict on_false, Word* __restrict out, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const Word a = on_true[i], b = on_false[i];
    out[i] = which[i] != 0 ? a : b;
  }
}

}  // namespace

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
  method_ = choose_method();
}

ScalarOperation::Method ScalarOperation::choose_method() const {
  const ElementType type = types_[0];
  switch (opcode_) {
    case Opcode::kConvert:
      return Method::kConvert;
    case Opcode::kSelect:
      return types_[1] == result_type_ && types_[2] == result_type_ ? Method::kSelect
                                                                    : Method::kOneByOne;
    case Opcode::kCompare:
      return (is_exact(type) ? type != kU64 : is_float(type) && !is_total_order_)
                 ? Method::kCompare
                 : Method::kOneByOne;
    case Opcode::kComplex:
    case Opcode::kIsFinite:
    case Opcode::kReducePrecision:
    case Opcode::kStochasticConvert:
      return Method::kOneByOne;
    default:
      break;
  }
  if (is_exact(type) && is_exact(result_type_)) return Method::kInteger;
  if (!is_float(type) || !is_float(result_type_)) return Method::kOneByOne;
  const bool is_f32 = type == kF32 && types_[1] == kF32 && result_type_ == kF32;
  if (is_f32 && is_exponential(opcode_)) return Method::kExponential;
  return is_f32 && opcode_ != Opcode::kClamp ? Method::kF32 : Method::kReal;
}

void ScalarOperation::operator()(const Operands& operands, std::byte* out, int64_t count) const {
  switch (method_) {
    case Method::kConvert:
      return convert_lanes(types_[0], operands[0], result_type_, out, count);
    case Method::kSelect:
      return with_word(byte_width(result_type_), [&]<typename Word>(Word) {
        select_lanes(as<uint8_t>(operands[0]), as<Word>(operands[1]), as<Word>(operands[2]),
                     as<Word>(out), count);
      });
    case Method::kCompare:
      return compare_lanes(operands, out, count);
    case Method::kF32:
      return real_arithmetic(opcode_, kF32, as<float>(operands[0]), as<float>(operands[1]),
                             as<float>(out), count);
    case Method::kExponential:
      return f32_exponential(opcode_, as<float>(operands[0]), as<float>(out), count);
    case Method::kReal:
      return widened_arithmetic<double>(operands, out, count);
    case Method::kInteger:
      return widened_arithmetic<int64_t>(operands, out, count);
    case Method::kOneByOne:
      break;
  }
  const ElementReader a(operands[0], types_[0]), b(operands[1], types_[1]),
      c(operands[2], types_[2]);
  const ElementWriter writer(out, result_type_);
  for (int64_t i = 0; i < count; ++i) writer.set(i, on_elements(a[i], b[i], c[i]));
}

template <typename Wide>
void ScalarOperation::widened_arithmetic(const Operands& operands, std::byte* out,
                                         int64_t count) const {
  Lanes<Wide> a, b, result;
  const auto apply = [&](Opcode opcode, const Wide* x, const Wide* y, Wide* to) {
    if constexpr (std::is_same_v<Wide, double>) {
      real_arithmetic(opcode, types_[0], x, y, to, count);
    } else {
      integer_arithmetic(opcode, types_[0], x, y, to, count);
    }
  };
  const bool is_unary = operands[1] == operands[0];
  widen(types_[0], operands[0], a.data(), count);
  if (!is_unary) widen(types_[1], operands[1], b.data(), count);
  const Wide* second = is_unary ? a.data() : b.data();
  if (opcode_ != Opcode::kClamp) {
    apply(opcode_, a.data(), second, result.data());
    return narrow(result_type_, result.data(), out, count);
  }
  apply(Opcode::kMaximum, second, a.data(), result.data());
  widen(types_[2], operands[2], b.data(), count);
  apply(Opcode::kMinimum, result.data(), b.data(), a.data());
  narrow(result_type_, a.data(), out, count);
}

void ScalarOperation::compare_lanes(const Operands& operands, std::byte* out, int64_t count) const {
  if (types_[0] == kF32 && types_[1] == kF32)
    return compare_as(as<float>(operands[0]), as<float>(operands[1]), out, count);
  if (types_[0] == kS32)
    return compare_as(as<int32_t>(operands[0]), as<int32_t>(operands[1]), out, count);
  const auto widened = [&]<typename Wide>(Wide) {
    Lanes<Wide> a, b;
    widen(types_[0], operands[0], a.data(), count);
    widen(types_[1], operands[1], b.data(), count);
    compare_as(a.data(), b.data(), out, count);
  };
  is_exact(types_[0]) ? widened(int64_t{}) : widened(0.0);
}

template <typename T>
void ScalarOperation::compare_as(const T* a, const T* b, std::byte* out, int64_t count) const {
  if ((true_outcomes_ & kUnordered) != 0)
    return map_lanes(a, b, as<uint8_t>(out), count, std::not_equal_to<T>());
  if (true_outcomes_ == kEqual) return map_lanes(a, b, as<uint8_t>(out), count, std::equal_to<T>());
  if ((true_outcomes_ & kGreater) != 0) std::swap(a, b);
  if ((true_outcomes_ & kEqual) != 0)
    return map_lanes(a, b, as<uint8_t>(out), count, std::less_equal<T>());
  map_lanes(a, b, as<uint8_t>(out), count, std::less<T>());
}

Element ScalarOperation::on_elements(Element a, Element b, Element c) const {
  const auto value = [&](size_t i, Element element) { return decode_complex(types_[i], element); };
  switch (opcode_) {
    case Opcode::kCompare:
      return {(compare(a, b) & true_outcomes_) != 0};
    case Opcode::kSelect:
      return a.low != 0 ? convert_element(b, types_[1], result_type_)
                        : convert_element(c, types_[2], result_type_);
    case Opcode::kStochasticConvert:
      return stochastic_convert(a, b);
    default:
      break;
  }
  if (is_float(types_[0])) {
    if (opcode_ == Opcode::kReducePrecision) return reduce_precision(a);
    if (opcode_ == Opcode::kIsFinite) return {std::isfinite(value(0, a).real())};
    if (opcode_ == Opcode::kComplex)
      return encode(result_type_, {value(0, a).real(), value(1, b).real()});
  }
  if (!is_complex(types_[0])) throw Error("it has no meaning for its types");
  return encode(result_type_, complex_arithmetic(opcode_, types_[0], value(0, a), value(1, b)));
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
