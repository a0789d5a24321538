#pragma once

#include <span>
#include <vector>

#include "ir/eval/operation.h"
#include "ir/eval/kernels/scalar_operation.h"

namespace hlod::eval {

// Operands that a kernel reads in step, to feed a ScalarFunction.
struct OperandArrays {
  OperandArrays(const Operation& op, size_t first, size_t count);
  size_t size() const { return types.size(); }

  std::vector<ElementType> types;
  std::vector<ElementReader> readers;
};

// A computation from scalars to scalars that a kernel calls once per element: a reducer or a
// comparator. One made of elementwise instructions, as nearly all are, runs on registers without
// allocating. Any other goes through the interpreter.
class ScalarFunction {
 public:
  // Arguments are converted from, and results to, the given types.
  ScalarFunction(const Operation& op, ComputationId computation,
                 std::vector<ElementType> argument_types, std::vector<ElementType> result_types);

  void set_argument(size_t i, Element element) { registers_[i] = element; }
  void call();
  Element result(size_t i) const { return results_[i]; }

  Element operator()(Element a, Element b) {
    set_argument(0, a);
    set_argument(1, b);
    call();
    return result(0);
  }

 private:
  struct Step {
    ScalarOperation operation;
    std::array<uint32_t, ScalarOperation::kMaxOperands> inputs;
    uint32_t output;
  };

  bool compile();
  uint32_t add_register(ElementType type, Element value = {});
  uint32_t add_step(Opcode opcode, const Attributes& attributes, std::span<const uint32_t> inputs,
                    ElementType type);
  uint32_t converted(uint32_t source, ElementType type);
  void interpret();

  const Operation& op_;
  ComputationId computation_;
  size_t argument_count_;
  std::vector<ElementType> types_, result_types_;  // `types_` are those of the registers.
  std::vector<Element> registers_, results_;       // The arguments come first.
  std::vector<Step> steps_;
  std::vector<uint32_t> result_registers_;
  bool is_compiled_;
};

}  // namespace hlod::eval
