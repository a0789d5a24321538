// cholesky and triangular-solve, on the last two dimensions.
#include <cmath>
#include <vector>

#include "ir/eval/operation.h"
#include "ir/eval/wide_arrays.h"

namespace hlod::eval {
namespace {

// One matrix of a batch, perhaps transposed.
template <typename Number>
class Matrix {
 public:
  Matrix(Number* data, int64_t columns, bool is_transposed)
      : data_(data),
        row_stride_(is_transposed ? 1 : columns),
        column_stride_(is_transposed ? columns : 1) {}
  Number& operator()(int64_t row, int64_t column) const {
    return data_[row * row_stride_ + column * column_stride_];
  }

 private:
  Number* data_;
  int64_t row_stride_, column_stride_;
};

double conjugate(double x) { return x; }
Complex conjugate(Complex z) { return std::conj(z); }

// In place. Says whether the matrix is positive definite.
template <typename Number>
bool factor_lower(Matrix<Number> a, int64_t size) {
  for (int64_t j = 0; j < size; ++j) {
    for (int64_t i = j; i < size; ++i) {
      Number rest = a(i, j);
      for (int64_t k = 0; k < j; ++k) rest -= a(i, k) * conjugate(a(j, k));
      if (i == j && !(std::real(rest) > 0)) return false;
      a(j, i) = i == j ? a(j, j) : 0;
      a(i, j) = i == j ? Number(std::sqrt(std::real(rest))) : rest / a(j, j);
    }
  }
  return true;
}

template <typename Number>
Literal cholesky(const Operation& op) {
  const int64_t size = op.shape.dimensions().back();
  std::vector<Number> numbers = widened<Number>(op.operand(0));
  for (int64_t start = 0; start < std::ssize(numbers); start += size * size) {
    if (!factor_lower(Matrix(&numbers[start], size, !op.attributes().flag(Attr::kLower)), size)) {
      std::fill_n(&numbers[start], size * size, NAN);
    }
  }
  return narrowed(numbers, op.shape);
}

// Solves a x = b in place of b.
template <typename Number>
void substitute(Matrix<Number> a, Matrix<Number> b, int64_t size, int64_t columns, bool is_lower,
                bool has_unit_diagonal) {
  const auto nth = [&](int64_t n) { return is_lower ? n : size - 1 - n; };
  for (int64_t column = 0; column < columns; ++column) {
    for (int64_t n = 0; n < size; ++n) {
      Number& x = b(nth(n), column);
      for (int64_t solved = 0; solved < n; ++solved)
        x -= a(nth(n), nth(solved)) * b(nth(solved), column);
      if (!has_unit_diagonal) x /= a(nth(n), nth(n));
    }
  }
}

template <typename Number>
Literal triangular_solve(const Operation& op) {
  const Attributes& attributes = op.attributes();
  std::vector<Number> a = widened<Number>(op.operand(0)), b = widened<Number>(op.operand(1));
  const std::string_view transpose = attributes.text(Attr::kTransposeA);
  if (transpose == "ADJOINT") {
    for (Number& number : a) number = conjugate(number);
  }
  // x a = b is the same as aᵀ xᵀ = bᵀ.
  const bool is_right = !attributes.flag(Attr::kLeftSide);
  const bool transposes_a = (transpose == "ADJOINT" || transpose == "TRANSPOSE") != is_right;
  const int64_t size = op.operand(0).shape().dimensions().back();
  const int64_t rows = op.shape.dimension(op.shape.rank() - 2),
                columns = op.shape.dimensions().back();
  for (int64_t batch = 0; batch * rows * columns < std::ssize(b); ++batch) {
    substitute(Matrix(&a[batch * size * size], size, transposes_a),
               Matrix(&b[batch * rows * columns], columns, is_right), size,
               is_right ? rows : columns, attributes.flag(Attr::kLower) != transposes_a,
               attributes.flag(Attr::kUnitDiagonal));
  }
  return narrowed(b, op.shape);
}

void claim_cubic_work(const Operation& op) {
  op.require_scratch(sizeof(Complex));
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
