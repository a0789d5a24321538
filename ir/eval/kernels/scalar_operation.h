#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "ir/core/instruction.h"
#include "ir/eval/element.h"

namespace hlod::eval {

// What an elementwise instruction does to a run of elements of each operand. It computes in
// int64_t, double or complex<double>, and rounds or wraps the result once.
class ScalarOperation {
 public:
  static constexpr size_t kMaxOperands = 3;
  using Operands = std::array<const std::byte*, kMaxOperands>;  // Those it lacks repeat the first.

  static bool handles(Opcode opcode);
  ScalarOperation(Opcode opcode, const Attributes& attributes,
                  std::span<const ElementType> operand_types, ElementType result_type);

  // On at most kLanes elements. `out` overlaps no operand. Throws Error if the opcode has no
  // meaning for the type.
  void operator()(const Operands& operands, std::byte* out, int64_t count) const;

 private:
  enum Outcome : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };
  enum class Method : uint8_t {
    kConvert,
    kSelect,
    kCompare,
    kF32,
    kExponential,
    kReal,
    kInteger,
    kOneByOne
  };

  Method choose_method() const;
  template <typename Wide>
  void widened_arithmetic(const Operands& operands, std::byte* out, int64_t count) const;
  void compare_lanes(const Operands& operands, std::byte* out, int64_t count) const;
  template <typename T>
  void compare_as(const T* a, const T* b, std::byte* out, int64_t count) const;
  // For the opcodes and types that are too rare to have loops of their own.
  Element on_elements(Element a, Element b, Element c) const;
  Outcome compare(Element a, Element b) const;
  Element reduce_precision(Element element) const;
  Element stochastic_convert(Element element, Element random) const;

  Opcode opcode_;
  Method method_ = Method::kOneByOne;
  std::array<ElementType, kMaxOperands> types_{};
  ElementType result_type_;
  uint8_t true_outcomes_ = 0;  // Of compare.
  bool is_total_order_ = false;
  int64_t exponent_bits_ = 0, mantissa_bits_ = 0;  // Of reduce-precision.
};

}  // namespace hlod::eval
