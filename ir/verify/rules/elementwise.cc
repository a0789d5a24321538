// Operations on each element by itself.
#include "ir/syntax/attribute_defaults.h"
#include "ir/verify/callee.h"
#include "ir/verify/rules/rules.h"

namespace hlod::verify {
namespace {

bool expect_alike(Check& check, int64_t i, int64_t model) {
  return check.expect_operand(i, check.array(model), kAnyPrecision);
}

// Where a scalar may stand for a whole array of it.
bool expect_dimensions_or_scalar(Check& check, int64_t i, const Shape& model) {
  return check.array(i).is_scalar() || check.expect_dimensions(i, model.dimensions());
}

// A unary or binary operation. `types` says in words which elements `is_defined` accepts.
void elementwise(Check& check, bool (*is_defined)(ElementType), std::string_view types) {
  const Shape& first = check.array(0);
  const bool has_valid_type = check.expect_type(0, is_defined(first.type()), types);
  const bool is_binary = check.operand_count() == 2;
  if ((is_binary && !expect_alike(check, 1, 0)) || !has_valid_type) return;
  if (is_binary) return check.result(wider(first.type(), check.operand(1).type()), first);
  switch (check.opcode()) {
    case Opcode::kIsFinite:
      return check.result(ElementType::kPred, first);
    case Opcode::kAbs:
    case Opcode::kReal:
    case Opcode::kImag:
      return check.result(component_type(first.type()), first);
    default:
      return check.result(first);
  }
}

bool is_bits(ElementType type) { return is_integer(type) || type == ElementType::kPred; }
bool is_number(ElementType type) { return type != ElementType::kPred; }
bool is_inexact(ElementType type) { return is_float(type) || is_complex(type); }
bool is_signed(ElementType type) { return is_signed_integer(type) || is_inexact(type); }

}  // namespace

void on_any_rule(Check& check) { elementwise(check, is_array_type, "any"); }
void on_bits_rule(Check& check) { elementwise(check, is_bits, "integer or pred"); }
void on_integers_rule(Check& check) { elementwise(check, is_integer, "integer"); }
void on_numbers_rule(Check& check) { elementwise(check, is_number, "numeric"); }
void on_signed_rule(Check& check) { elementwise(check, is_signed, "signed"); }
void on_floats_rule(Check& check) { elementwise(check, is_float, "floating-point"); }
void on_inexact_rule(Check& check) { elementwise(check, is_inexact, "floating-point or complex"); }

void compare_rule(Check& check) {
  const Shape& left = check.array(0);
  const std::string_view order = check.attributes().text(Attr::kType);
  if (!order.empty() && order != default_comparison(left.type()) &&
      !(order == "TOTALORDER" && is_float(left.type()))) {
    check.report(Attr::kType, Code::kInvalidAttribute, left.type(), " is compared as ",
                 default_comparison(left.type()), is_float(left.type()) ? " or TOTALORDER" : "",
                 ", not as ", order);
  }
  if (expect_alike(check, 1, 0)) check.result(ElementType::kPred, left);
}

void complex_rule(Check& check) {
  const Shape& real = check.array(0);
  if (!expect_alike(check, 1, 0)) return;
  const bool is_double = real.type() == ElementType::kF64;
  if (!check.expect_type(0, is_double || real.type() == ElementType::kF32, "f32 or f64")) return;
  check.expect_type(1, check.operand(1).type() == real.type(), name_of(real.type()));
  check.result(is_double ? ElementType::kC128 : ElementType::kC64, real);
}

void select_rule(Check& check) {
  check.expect_type(0, check.array(0).type() == ElementType::kPred, "pred");
  const Shape& on_true = check.array(1);
  if (!expect_alike(check, 2, 1) || !expect_dimensions_or_scalar(check, 0, on_true)) return;
  check.result(wider(on_true.type(), check.operand(2).type()), on_true);
}

void clamp_rule(Check& check) {
  const Shape& operand = check.array(1);
  for (int64_t bound : {0, 2}) {
    if (check.expect_type_of(bound, 1)) expect_dimensions_or_scalar(check, bound, operand);
  }
  check.result(operand);
}

void convert_rule(Check& check) {
  const Shape& operand = check.array(0);
  check.result(check.declared_array().type(), operand);
}

// Between types of different widths, the last dimension of the narrower holds the pieces.
void bitcast_convert_rule(Check& check) {
  const Shape& operand = check.array(0);
  const ElementType type = check.declared_array().type();
  const int from = bit_width(operand.type());
  const int to = bit_width(type);
  if (is_complex(type) != is_complex(operand.type())) {
    check.fail(Operand{0}, Code::kElementType, "bitcast-convert cannot turn ", operand.type(),
               " into ", type);
  }
  if (from < to && (operand.rank() == 0 || operand.dimensions().back() != to / from)) {
    check.fail(Operand{0}, Code::kOperandShape, "one ", type, " takes a last dimension of ",
               to / from, ", found ", operand);
  }
  Dimensions result;
  for (int64_t d = 0; d < operand.rank() - (from < to ? 1 : 0); ++d) result.add(operand, d);
  if (from > to) result.add(from / to);
  check.result(type, result);
}

void stochastic_convert_rule(Check& check) {
  const Shape& operand = check.array(0);
  const ElementType random = check.array(1).type();
  const int bits = bit_width(operand.type());
  check.expect_type(0, is_float(operand.type()), "floating-point");
  check.expect_type(1, is_unsigned_integer(random) && bit_width(random) == bits, phrase("u", bits));
  check.expect_dimensions(1, operand.dimensions());
  convert_rule(check);
}

void reduce_precision_rule(Check& check) {
  const Shape& operand = check.array(0);
  check.expect_type(0, is_float(operand.type()), "floating-point");
  check.expect_at_least(Attr::kExponentBits, 1);
  check.expect_at_least(Attr::kMantissaBits, 0);
  check.result(operand);
}

void map_rule(Check& check) {
  const Shape& first = check.array(0);
  const Callee function(check, 0, Attr::kToApply, "the mapped computation");
  const bool has_parameters = function.expect_parameter_count(check.operand_count());
  for (int64_t i = 0; i < check.operand_count(); ++i) {
    check.expect_dimensions(i, first.dimensions());
    if (has_parameters) function.expect_scalar_parameter(i, check.operand(i).type());
  }
  const Shape& element = function.result();
  if (element.is_unknown()) return check.result(element);
  if (element.is_scalar()) return check.result(element.type(), Dimensions(first));
  function.expect_scalar_result(element.is_array() ? element.type() : first.type());
}

}  // namespace hlod::verify
