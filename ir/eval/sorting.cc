// sort and topk. Both are stable.
#include <absl/functional/function_ref.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "ir/eval/indexing.h"
#include "ir/eval/operation.h"
#include "ir/eval/scalar_function.h"

namespace hlod::eval {
namespace {

using Precedes = absl::FunctionRef<bool(int64_t, int64_t)>;

// The standard sorts may read out of bounds when a comparator is no strict order. This one cannot.
void merge_sort(Ints& items, Precedes precedes) {
  const int64_t size = std::ssize(items);
  Ints merged(size);
  for (int64_t run = 1; run < size; run *= 2, items.swap(merged)) {
    for (int64_t begin = 0; begin < size; begin += 2 * run) {
      const int64_t middle = std::min(begin + run, size), end = std::min(middle + run, size);
      for (int64_t left = begin, right = middle, out = begin; out < end; ++out) {
        const bool takes_right =
            left == middle || (right < end && precedes(items[right], items[left]));
        merged[out] = items[takes_right ? right++ : left++];
      }
    }
  }
}

// Calls `visit(line, offsets of its elements, the same in sorted order)`.
void for_each_sorted_line(const Operation& op, int64_t dimension, Precedes precedes,
                          absl::FunctionRef<void(int64_t, IntSpan, IntSpan)> visit) {
  const Shape& shape = op.operand(0).shape();
  op.require_scratch(16);
  op.budget.spend(
      static_cast<double>(shape.element_count()) *
      static_cast<double>(std::bit_width(static_cast<uint64_t>(shape.dimension(dimension)))));
  const Ints steps = offsets_along(shape, {&dimension, 1});
  Ints offsets, sorted;
  int64_t line = 0;
  for (const int64_t start :
       offsets_along(shape, other_dimensions(shape.rank(), {&dimension, 1}))) {
    offsets = steps;
    for (int64_t& offset : offsets) offset += start;
    sorted = offsets;
    merge_sort(sorted, precedes);
    visit(line++, offsets, sorted);
  }
}

int64_t key_at(const OperandArrays& inputs, int64_t i) {
  return total_order_key(inputs.types[0], inputs.readers[0][i]);
}

}  // namespace

Literal run_sort(const Operation& op) {
  const OperandArrays inputs(op, 0, op.operands.size());
  std::optional<ScalarFunction> comparator;  // Older HLO has none, and sorts by the first operand.
  if (!op.instruction.callees.empty()) {
    std::vector<ElementType> types;
    for (const ElementType type : inputs.types) types.insert(types.end(), 2, type);
    comparator.emplace(op, op.instruction.callees[0], types, std::vector{ElementType::kPred});
  }
  const auto precedes = [&](int64_t a, int64_t b) {
    if (!comparator) return key_at(inputs, a) < key_at(inputs, b);
    for (size_t i = 0; i < inputs.size(); ++i) {
      comparator->set_argument(2 * i, inputs.readers[i][a]);
      comparator->set_argument(2 * i + 1, inputs.readers[i][b]);
    }
    comparator->call();
    return comparator->result(0).low != 0;
  };

  std::vector<Literal> outputs;
  for (size_t i = 0; i < inputs.size(); ++i) outputs.push_back(op.operand(i));
  const int64_t rank = op.operand(0).shape().rank();
  if (rank == 0) return op.pack(std::move(outputs));
  const Ints& dimensions = op.ints(Attr::kDimensions);
  for_each_sorted_line(op, dimensions.empty() ? rank - 1 : dimensions[0], precedes,
                       [&](int64_t /*line*/, IntSpan offsets, IntSpan sorted) {
                         for (size_t i = 0; i < inputs.size(); ++i) {
                           const ElementWriter writer(outputs[i]);
                           for (size_t k = 0; k < offsets.size(); ++k)
                             writer.set(offsets[k], inputs.readers[i][sorted[k]]);
                         }
                       });
  return op.pack(std::move(outputs));
}

Literal run_topk(const Operation& op) {
  const OperandArrays input(op, 0, 1);
  const bool largest = op.attributes().flag(Attr::kLargest, /*absent=*/true);
  const auto precedes = [&](int64_t a, int64_t b) {
    return largest ? key_at(input, a) > key_at(input, b) : key_at(input, a) < key_at(input, b);
  };
  std::vector<Literal> outputs;
  outputs.emplace_back(op.output(0).with_type(input.types[0]));
  outputs.emplace_back(op.output(1));
  const ElementWriter values(outputs[0]);
  const int64_t k = op.output(0).dimensions().back();
  for_each_sorted_line(op, op.output(0).rank() - 1, precedes,
                       [&](int64_t line, IntSpan offsets, IntSpan sorted) {
                         for (int64_t i = 0; i < k; ++i) {
                           values.set(line * k + i, input.readers[0][sorted[i]]);
                           outputs[1].set_integer(line * k + i, sorted[i] - offsets[0]);
                         }
                       });
  return op.pack(std::move(outputs));
}

}  // namespace hlod::eval
