// Sums of products, for dots and convolutions. Each is taken term by term in a wide type and
// rounded once, so the result does not depend on the blocking or on the number of cores.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/core/literal.h"
#include "ir/eval/context.h"

namespace hlod::eval {

// Batches of result[row, column] = sum of lhs[row, term] * rhs[term, column]. An element lies at
// the sum of the offsets of its batch and of its two indices, so no operand has to be transposed.
struct MatrixProduct {
  struct Batch {
    int64_t lhs, rhs, result;
  };
  struct Axis {
    int64_t size() const { return std::ssize(first); }

    Ints first, second;
  };

  std::vector<Batch> batches;
  Axis rows;     // In lhs, and in the result.
  Axis columns;  // In rhs, and in the result.
  Axis terms;    // In lhs, and in rhs.
};

class Multiplier {
 public:
  enum Overflow : uint8_t { kWrap, kSaturate };  // Of integers.

  // The operands must outlive it.
  Multiplier(const Literal& lhs, const Literal& rhs, Shape result, Budget& budget,
             Overflow overflow);

  // Sets some elements of the result. Those that none sets are zero.
  void compute(MatrixProduct product);
  Literal finish() &&;

 private:
  const Literal* in_operand_type(const Literal& operand, std::optional<Literal>& converted);

  Shape shape_;
  Budget& budget_;
  Overflow overflow_;
  ElementType operand_type_;  // f32, f64, s64 or c128.
  std::optional<Literal> converted_lhs_, converted_rhs_;
  const Literal *lhs_, *rhs_;
  Literal sums_;
};

// sums[i] += data[starts[i] + terms[k]] * weights[k], for each k in turn. Null weights are ones.
template <typename Element, typename Sum>
void add_weighted_sums(const Element* data, IntSpan starts, IntSpan terms, const Sum* weights,
                       Sum* sums);

}  // namespace hlod::eval
