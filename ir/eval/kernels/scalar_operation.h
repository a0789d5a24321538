#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "ir/core/instruction.h"
#include "ir/eval/element.h"

namespace hlod::eval {

// What an elementwise instruction does to one element of each operand. It computes in int64_t,
// double or complex<double>, and rounds or wraps the result once.
class ScalarOperation {
 public:
  static constexpr size_t kMaxOperands = 3;
  using Operands = std::array<Element, kMaxOperands>;

  static bool handles(Opcode opcode);
  ScalarOperation(Opcode opcode, const Attributes& attributes,
                  std::span<const ElementType> operand_types, ElementType result_type);

  // Throws Error if the opcode has no meaning for the type.
  Element operator()(const Operands& operands) const;

 private:
  enum Outcome : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

  Outcome compare(Element a, Element b) const;
  Element on_floats(const Operands& operands) const;
  Element on_complex(const Operands& operands) const;
  Element reduce_precision(Element element) const;
  Element stochastic_convert(Element element, Element random) const;

  Opcode opcode_;
  std::array<ElementType, kMaxOperands> types_{};
  ElementType result_type_;
  uint8_t true_outcomes_ = 0;  // Of compare.
  bool is_total_order_ = false;
  int64_t exponent_bits_ = 0, mantissa_bits_ = 0;  // Of reduce-precision.
};

}  // namespace hlod::eval
