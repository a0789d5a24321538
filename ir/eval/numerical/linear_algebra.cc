// cholesky and triangular-solve, on the last two dimensions.
#include <cmath>
#include <eigen3/Eigen/Cholesky>
#include <vector>

#include "ir/eval/kernels/lanes.h"
#include "ir/eval/operation.h"
#include "ir/eval/wide_arrays.h"

namespace hlod::eval {
namespace {

// Eigen's templates are slow to compile, so every case is first copied into one form: a lower
// triangle, stored by columns.
template <typename Number>
using Matrix = Eigen::Matrix<Number, Eigen::Dynamic, Eigen::Dynamic>;

template <typename Number>
Literal cholesky(const Operation& op) {
  const int64_t size = op.shape.dimensions().back();
  const int64_t down = op.attributes().flag(Attr::kLower) ? size : 1, across = size / down;
  std::vector<Number> numbers = widened<Number>(op.operand(0));
  Matrix<Number> a(size, size);
  for (int64_t start = 0; start < std::ssize(numbers); start += size * size) {
    const auto at = [&](int64_t i, int64_t j) -> Number& {
      return numbers[start + i * down + j * across];
    };
    for (int64_t j = 0; j < size; ++j) {
      for (int64_t i = 0; i < size; ++i) a(i, j) = i < j ? Number{} : at(i, j);
    }
    bool is_positive = Eigen::internal::llt_inplace<Number, Eigen::Lower>::unblocked(a) < 0;
    for (int64_t i = 0; i < size; ++i) is_positive &= std::real(a(i, i)) > 0;
    for (int64_t j = 0; j < size; ++j) {
      for (int64_t i = 0; i < size; ++i) at(i, j) = is_positive ? a(i, j) : Number(NAN);
    }
  }
  return narrowed(numbers, op.shape);
}

template <typename Number>
Literal triangular_solve(const Operation& op) {
  const Attributes& attributes = op.attributes();
  const std::vector<Number> a = widened<Number>(op.operand(0));
  std::vector<Number> b = widened<Number>(op.operand(1));
  const std::string_view transpose = attributes.text(Attr::kTransposeA);
  // x a = b is the same as aᵀ xᵀ = bᵀ, and an upper triangle is a lower one read backwards.
  const bool is_right = !attributes.flag(Attr::kLeftSide), is_adjoint = transpose == "ADJOINT";
  const bool transposes = (is_adjoint || transpose == "TRANSPOSE") != is_right;
  const bool is_lower = attributes.flag(Attr::kLower) != transposes;
  const int64_t size = op.operand(0).shape().dimensions().back();
  const int64_t columns = op.shape.dimensions().back();
  const int64_t systems = is_right ? op.shape.dimension(op.shape.rank() - 2) : columns;
  const auto nth = [&](int64_t n) { return is_lower ? n : size - 1 - n; };
  Matrix<Number> lower(size, size);
  for (int64_t batch = 0; batch * size * systems < std::ssize(b); ++batch) {
    for (int64_t j = 0; j < size; ++j) {
      for (int64_t i = j; i < size; ++i) {
        const Number value =
            a[(batch * size + nth(transposes ? j : i)) * size + nth(transposes ? i : j)];
        lower(i, j) = is_adjoint ? Eigen::numext::conj(value) : value;
      }
      if (attributes.flag(Attr::kUnitDiagonal)) lower(j, j) = 1;
    }
    for_each_range(systems, static_cast<double>(size * size), [&](int64_t begin, int64_t end) {
      Eigen::Matrix<Number, Eigen::Dynamic, 1> x(size);
      for (int64_t system = begin; system < end; ++system) {
        const auto at = [&](int64_t i) -> Number& {
          return b[batch * size * systems +
                   (is_right ? system * size + nth(i) : nth(i) * columns + system)];
        };
        for (int64_t i = 0; i < size; ++i) x(i) = at(i);
        lower.template triangularView<Eigen::Lower>().solveInPlace(x);
        for (int64_t i = 0; i < size; ++i) at(i) = x(i);
      }
    });
  }
  return narrowed(b, op.shape);
}

void claim_cubic_work(const Operation& op) {
  op.require_scratch(2 * sizeof(Complex));
  op.budget.spend(static_cast<double>(op.shape.element_count()) *
                  static_cast<double>(op.operand(0).shape().dimensions().back()) / 4);
}

}  // namespace

Literal run_cholesky(const Operation& op) {
  claim_cubic_work(op);
  return is_complex(op.shape.type()) ? cholesky<Complex>(op) : cholesky<double>(op);
}

Literal run_triangular_solve(const Operation& op) {
  claim_cubic_work(op);
  return is_complex(op.shape.type()) ? triangular_solve<Complex>(op) : triangular_solve<double>(op);
}

}  // namespace hlod::eval
