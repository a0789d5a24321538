#include "values.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace hlod::algsimp {
namespace {

constexpr int kDepth = kReach - 1;
constexpr int64_t kMaxScannedElements = 256;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

Wide element_of(Literal literal, int64_t i) {
  const int64_t bits = literal.integer(i);
  return literal.shape().type() == ElementType::kU64 ? Wide{static_cast<uint64_t>(bits)} : bits;
}

Range range_of_constant(Instruction x, Range otherwise) {
  if (const Literal element = x.splat()) return {element_of(element, 0), element_of(element, 0)};
  const Literal literal = x.literal();
  if (literal.is_elided() || count(x) == 0 || count(x) > kMaxScannedElements) return otherwise;
  Range range = {otherwise.high, otherwise.low};
  for (int64_t i = 0; i < count(x); ++i) {
    const Wide element = element_of(literal, i);
    range = {std::min(range.low, element), std::max(range.high, element)};
  }
  return range;
}

Range larger(Range a, Range b) { return {std::max(a.low, b.low), std::max(a.high, b.high)}; }
Range smaller(Range a, Range b) { return {std::min(a.low, b.low), std::min(a.high, b.high)}; }

Range product(Range a, Range b, Range otherwise) {
  constexpr Range kSafe = {INT64_MIN, INT64_MAX};
  if (!a.within(kSafe) || !b.within(kSafe)) return otherwise;
  const auto [low, high] =
      std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {low, high};
}

// As if nothing wrapped.
Range range_of_binary(Opcode opcode, Range a, Range b, Range otherwise) {
  switch (opcode) {
    case kAdd:
      return {a.low + b.low, a.high + b.high};
    case kSubtract:
      return {a.low - b.high, a.high - b.low};
    case kMultiply:
      return product(a, b, otherwise);
    case kMaximum:
      return larger(a, b);
    case kMinimum:
      return smaller(a, b);
    case kDivide:
      return a.low >= 0 && b.low > 0 ? Range{a.low / b.high, a.high / b.low} : otherwise;
    case kRemainder:
      return b.low > 0 ? Range{a.low >= 0 ? 0 : 1 - b.high, b.high - 1} : otherwise;
    default:
      return otherwise;
  }
}

Range range_at(Instruction x, int depth);

Range range_from_operands(Instruction x, int depth, Range otherwise) {
  const auto of = [&](size_t i) { return range_at(x.operand(i), depth - 1); };
  switch (const Opcode opcode = x.opcode()) {
    case kBroadcast:
    case kConvert:
    case kDynamicSlice:
    case kReshape:
    case kSlice:
    case kTranspose:
      return is_discrete(x.operand(0).type()) ? of(0) : otherwise;
    case kClamp:
      return smaller(larger(of(0), of(1)), of(2));
    case kSelect: {
      const Range a = of(1), b = of(2);
      return {std::min(a.low, b.low), std::max(a.high, b.high)};
    }
    case kAdd:
    case kDivide:
    case kMaximum:
    case kMinimum:
    case kMultiply:
    case kRemainder:
    case kSubtract:
      return range_of_binary(opcode, of(0), of(1), otherwise);
    default:
      return otherwise;
  }
}

Range range_at(Instruction x, int depth) {
  const Range whole = range_of_type(x.shape());
  if (x.shape().is_dynamic()) return whole;
  if (x.is(kConstant)) return range_of_constant(x, whole);
  Range range = whole;
  if (x.is(kIota)) {
    range = {0, std::max<int64_t>(x.shape().dimension(x.integer(Attr::kIotaDimension)) - 1, 0)};
  } else if (depth > 0) {
    range = range_from_operands(x, depth, whole);
  }
  return range.within(whole) ? range : whole;
}

bool never_negative_at(Instruction x, bool relaxed, int depth) {
  if (!is_signed_float(x.type())) return false;
  if (const Literal element = splat_of(x)) return !std::signbit(element.real());
  if (depth == 0) return false;
  const auto of = [&](size_t i) { return never_negative_at(x.operand(i), relaxed, depth - 1); };
  switch (x.opcode()) {
    case kAbs:
    case kExponential:
    case kIota:
    case kLogistic:
      return true;
    case kBroadcast:
    case kConvert:
    case kReshape:
    case kRsqrt:
    case kSqrt:
      return of(0);
    case kMultiply:
      return x.operand(0) == x.operand(1) || (of(0) && of(1));
    case kAdd:
    case kDivide:
    case kMinimum:
      return of(0) && of(1);
    case kMaximum:
      return relaxed ? of(0) || of(1) : of(0) && of(1);
    case kSelect:
      return of(1) && of(2);
    default:
      return false;
  }
}

bool is_neutral_integer(Opcode opcode, Literal element) {
  const Wide value = element_of(element, 0);
  const Range whole = range_of_type(element.shape());
  switch (opcode) {
    case kMultiply:
      return value == 1;
    case kAnd:
      return value == (whole.low < 0 ? -1 : whole.high);
    case kMaximum:
      return value == whole.low;
    case kMinimum:
      return value == whole.high;
    default:
      return value == 0 && (opcode == kAdd || opcode == kOr || opcode == kXor);
  }
}

}  // namespace

Range range_of_type(Shape shape) {
  if (shape.type() == ElementType::kPred) return {0, 1};
  const Wide values = Wide{1} << shape.bit_width();
  return is_signed_integer(shape.type()) ? Range{-values / 2, values / 2 - 1}
                                         : Range{0, values - 1};
}

Range range_of(Instruction x) { return range_at(x, kDepth); }

bool is_never_negative(Instruction x, bool relaxed) {
  return never_negative_at(x, relaxed, kDepth);
}

FloatFormat ieee_format(ElementType type) {
  switch (type) {
    case ElementType::kF8E3M4:
      return {3, 4};
    case ElementType::kF8E4M3:
      return {4, 3};
    case ElementType::kF8E5M2:
      return {5, 2};
    case ElementType::kBF16:
      return {8, 7};
    case ElementType::kF16:
      return {5, 10};
    case ElementType::kF32:
      return {8, 23};
    case ElementType::kF64:
      return {11, 52};
    default:
      return {};
  }
}

bool holds_all_values(Shape to, Shape from) {
  if (to.type() == from.type()) return true;
  if (is_complex(from.type())) return to.type() == ElementType::kC128;
  const FloatFormat wide = ieee_format(to.type());
  if (is_discrete(from.type())) {
    if (is_discrete(to.type())) return range_of_type(from).within(range_of_type(to));
    const Wide limit = Wide{2} << wide.mantissa_bits;
    return wide.exponent_bits >= 5 && range_of_type(from).within({-limit, limit});
  }
  const FloatFormat narrow = ieee_format(from.type());
  // The formats outside IEEE have at most eight bits, and all fit into bf16.
  if (narrow.exponent_bits == 0) return is_signed_float(from.type()) && wide.exponent_bits >= 8;
  return wide.exponent_bits >= narrow.exponent_bits && wide.mantissa_bits >= narrow.mantissa_bits;
}

bool is_neutral(Opcode opcode, Instruction element, bool relaxed) {
  const Literal literal = splat_of(element);
  if (!literal) return false;
  const ElementType type = element.type();
  if (is_discrete(type)) return is_neutral_integer(opcode, literal);
  if (is_complex(type) && (!relaxed || literal.imaginary() != 0)) return false;
  const double value = literal.real();
  switch (opcode) {
    case kAdd:
      return value == 0 && (relaxed || std::signbit(value));
    case kMultiply:
      return value == 1;
    case kMaximum:
      return value == -kInfinity;
    case kMinimum:
      return value == kInfinity;
    default:
      return false;
  }
}

Opcode reducer_of(Instruction reduction) {
  const Computation computation = reduction.callee();
  if (computation.parameter_count() != 2 || computation.size() > kMaxCalleeSize) return kOther;
  const Instruction root = computation.root();
  const Opcode opcode = root.opcode();
  const bool applies =
      root.type() == reduction.type() && root.is_commutative() && !computation.has_side_effect() &&
      match(root, plain(opcode, computation.parameter(0), computation.parameter(1)));
  return applies ? opcode : kOther;
}

}  // namespace hlod::algsimp
