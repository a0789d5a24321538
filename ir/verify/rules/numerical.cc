// Transforms, solvers and normalization.
#include "ir/verify/rules/rules.h"

namespace hlod::verify {
namespace {

// A real signal's spectrum is symmetric, so only half of it is kept.
int64_t half_spectrum(int64_t length) { return length == 0 ? 0 : length / 2 + 1; }

const Shape& square_matrices(Check& check) {
  const Shape& a = check.array_of_rank_at_least(0, 2);
  check.expect_type(0, is_float(a.type()) || is_complex(a.type()), "floating-point or complex");
  if (a.dimension(a.rank() - 2) == a.dimension(a.rank() - 1)) return a;
  check.fail(Operand{0}, Code::kOperandShape, check.opcode(), " needs square matrices, found ", a);
}

}  // namespace

void fft_rule(Check& check) {
  const Ints& lengths = check.ints(Attr::kFftLength);
  const int64_t count = std::ssize(lengths);
  if (count < 1 || count > 3 || std::ranges::min(lengths) < 0) {
    check.fail(Attr::kFftLength, Code::kInvalidAttribute,
               "fft_length must hold one to three sizes, found ", lengths);
  }
  const Shape& operand = check.array_of_rank_at_least(0, count);
  const ElementType type = operand.type();
  const std::string_view kind = check.attributes().text(Attr::kFftType);
  const bool from_real = kind == "RFFT";
  const bool is_wide = component_type(type) == ElementType::kF64;
  if (from_real ? !check.expect_type(0, is_wide ? is_float(type) : type == ElementType::kF32,
                                     "f32 or f64")
                : !check.expect_type(0, is_complex(type), "complex")) {
    return;
  }
  if (!from_real && kind != "IRFFT") return check.result(operand);

  Dimensions signal(operand);
  for (int64_t i = 0; i < count; ++i) signal.set(operand.rank() - count + i, lengths[i]);
  Dimensions spectrum = signal;
  spectrum.set(operand.rank() - 1, half_spectrum(lengths.back()));
  if (!check.expect_dimensions(0, (from_real ? signal : spectrum).sizes())) return;
  if (!from_real) return check.result(component_type(type), signal);
  check.result(is_wide ? ElementType::kC128 : ElementType::kC64, spectrum);
}

void cholesky_rule(Check& check) { check.result(square_matrices(check)); }

void triangular_solve_rule(Check& check) {
  const Shape& a = square_matrices(check);
  const Shape& b = check.array_of_rank_at_least(1, 2);
  if (!check.attributes().has(Attr::kTransposeA)) {
    check.report(Anchor::kOpcode, Code::kInvalidAttribute,
                 "triangular-solve needs transpose_a, such as NO_TRANSPOSE");
  }
  const int64_t free_from_end = check.attributes().flag(Attr::kLeftSide) ? 1 : 2;
  Dimensions expected(a);
  expected.set(a.rank() - free_from_end, b.dimension(b.rank() - free_from_end));
  if (check.expect_operand(1, expected.of(a.type()))) check.result(b);
}

// After the data come vectors with an element for each feature. Only the gradient's last operand
// is like the data again.
void batch_norm_rule(Check& check) {
  const Shape& data = check.array(0);
  if (!check.expect_type(0, is_float(data.type()), "floating-point")) return;
  const int64_t feature = check.dimension(Attr::kFeatureIndex, data.rank());
  const Shape features = Shape::array(data.type(), {data.dimension(feature)});
  for (int64_t i = 1; i < check.operand_count(); ++i) {
    const bool is_gradient = check.opcode() == Opcode::kBatchNormGrad && i == 4;
    check.expect_operand(i, is_gradient ? data : features, kAnyPrecision);
  }
  if (check.opcode() == Opcode::kBatchNormInference) return check.result(data);
  check.result(Shape::tuple({data, features, features}));
}

}  // namespace hlod::verify
