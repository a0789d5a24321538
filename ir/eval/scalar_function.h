#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "ir/eval/kernels/scalar_operation.h"
#include "ir/eval/operation.h"

namespace hlod::eval {

// Operands that a kernel reads in step, to feed a ScalarFunction.
struct OperandArrays {
  OperandArrays(const Operation& op, size_t first, size_t count);
  size_t size() const { return types.size(); }
  Element at(size_t operand, int64_t i) const {
    return ElementReader(data[operand], types[operand])[i];
  }

  std::vector<ElementType> types;
  std::vector<const std::byte*> data;
};

// A computation from scalars to scalars, such as a reducer or a comparator, called on many lanes
// at once. One made of elementwise instructions and calls, as nearly all are, runs on registers.
// Any other goes through the interpreter, lane by lane.
class ScalarFunction {
 public:
  // Arguments are converted from, and results to, the given types. A call has at most `lanes`, and
  // never more than kLanes.
  ScalarFunction(const Operation& op, ComputationId computation,
                 const std::vector<ElementType>& argument_types,
                 std::vector<ElementType> result_types, int64_t lanes);

  std::byte* argument(size_t i) { return lanes_of(i); }
  // Sets an argument to the elements of `array` from `first` on.
  void load(size_t i, const std::byte* array, int64_t first, int64_t lanes);
  void call(int64_t lanes);
  const std::byte* result(size_t i) { return lanes_of(results_[i]); }  // Overlaps no argument.

  // Of a comparator that computes the same key from each side, and asks which is less.
  struct SortKey {
    const std::byte* lanes;  // After a call: the keys of the even arguments.
    ElementType type;
    bool is_descending, is_total_order;
  };
  std::optional<SortKey> sort_key();

 private:
  using Registers = std::vector<uint32_t>;
  struct Step {
    ScalarOperation operation;
    const Instruction* source;  // Null for a conversion.
    std::array<uint32_t, ScalarOperation::kMaxOperands> inputs;
    uint32_t output;
  };
  struct Register {
    ElementType type;
    std::optional<Element> constant;
  };

  std::byte* lanes_of(size_t number) { return &storage_[number * register_bytes_]; }
  std::optional<Registers> compile(ComputationId computation, const Registers& arguments,
                                   int depth);
  uint32_t add_register(ElementType type, std::optional<Element> constant = {});
  uint32_t add_step(const Instruction* source, std::span<const uint32_t> inputs, ElementType type);
  uint32_t converted(uint32_t source, ElementType type);
  void interpret(int64_t lane);

  const Operation& op_;
  ComputationId computation_;
  size_t argument_count_;
  std::vector<Register> registers_;  // The arguments come first.
  std::vector<Step> steps_;
  Registers results_;
  bool is_compiled_ = false;
  size_t register_bytes_ = 0;
  std::vector<std::byte> storage_;
};

}  // namespace hlod::eval
