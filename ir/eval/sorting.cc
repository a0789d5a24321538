// sort and topk. Both are stable.
#include <absl/functional/function_ref.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "ir/eval/indexing.h"
#include "ir/eval/kernels/lanes.h"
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

// The lines of operand 0 along one dimension.
struct Lines {
  Lines(const Operation& op, int64_t dimension) {
    const Shape& shape = op.operand(0).shape();
    op.require_scratch(40);
    const auto depth = std::bit_width(static_cast<uint64_t>(shape.dimension(dimension)));
    op.budget.spend(static_cast<double>(shape.element_count()) * static_cast<double>(depth));
    starts = offsets_along(shape, other_dimensions(shape.rank(), {&dimension, 1}));
    steps = offsets_along(shape, {&dimension, 1});
  }

  Ints starts, steps;
};

// Gets a line's number, and the offsets from its start in sorted order.
using VisitLine = absl::FunctionRef<void(int64_t, IntSpan)>;

// Finds the first `wanted` of each line. Lines may be visited at the same time.
void sort_by_keys(const Lines& lines, IntSpan keys, size_t wanted, VisitLine visit) {
  for_each_range(std::ssize(lines.starts), 50 * static_cast<double>(lines.steps.size()),
                 [&](int64_t begin, int64_t end) {
                   std::vector<std::pair<int64_t, int64_t>> items(lines.steps.size());
                   Ints order(wanted);
                   for (int64_t line = begin; line < end; ++line) {
                     for (size_t i = 0; i < items.size(); ++i)
                       items[i] = {keys[lines.starts[line] + lines.steps[i]], lines.steps[i]};
                     const auto last = items.begin() + static_cast<ptrdiff_t>(wanted);
                     std::nth_element(items.begin(), last, items.end());
                     std::sort(items.begin(), last);
                     for (size_t i = 0; i < wanted; ++i) order[i] = items[i].second;
                     visit(line, order);
                   }
                 });
}

Ints total_order_keys(const Literal& array, bool is_descending) {
  const ElementReader reader(array);
  Ints keys(array.shape().element_count());
  for (int64_t i = 0; i < std::ssize(keys); ++i)
    keys[i] = total_order_key(array.shape().type(), reader[i]) ^ (is_descending ? -1 : 0);
  return keys;
}

// Integers that order the elements as the comparator does. None if it has no key, or meets a NaN.
std::optional<Ints> comparator_keys(ScalarFunction& comparator, const OperandArrays& inputs,
                                    int64_t count) {
  const std::optional<ScalarFunction::SortKey> key = comparator.sort_key();
  if (!key) return std::nullopt;
  Literal keys(Shape::array(key->type, {count}));
  const int64_t width = byte_width(key->type);
  for (int64_t first = 0; first < count; first += kLanes) {
    const int64_t lanes = std::min(kLanes, count - first);
    for (size_t i = 0; i < inputs.size(); ++i) comparator.load(2 * i, inputs.data[i], first, lanes);
    comparator.call(lanes);
    std::copy_n(key->lanes, lanes * width, &keys.bytes()[first * width]);
  }
  for (int64_t i = 0; is_float(key->type) && !key->is_total_order && i < count; ++i) {
    const double value = keys.real(i);
    if (std::isnan(value)) return std::nullopt;
    if (value == 0) keys.set_real(i, 0);
  }
  return total_order_keys(keys, key->is_descending);
}

void sort_by_comparator(const Lines& lines, ScalarFunction& comparator, const OperandArrays& inputs,
                        VisitLine visit) {
  for (int64_t line = 0; line < std::ssize(lines.starts); ++line) {
    Ints order = lines.steps;
    merge_sort(order, [&](int64_t a, int64_t b) {
      for (size_t i = 0; i < inputs.size(); ++i) {
        comparator.load(2 * i, inputs.data[i], lines.starts[line] + a, 1);
        comparator.load(2 * i + 1, inputs.data[i], lines.starts[line] + b, 1);
      }
      comparator.call(1);
      return *comparator.result(0) != std::byte{0};
    });
    visit(line, order);
  }
}

}  // namespace

Literal run_sort(const Operation& op) {
  const OperandArrays inputs(op, 0, op.operands.size());
  std::vector<Literal> outputs;
  for (size_t i = 0; i < inputs.size(); ++i) outputs.push_back(op.operand(i));
  const Shape& shape = op.operand(0).shape();
  if (shape.rank() == 0) return op.pack(std::move(outputs));
  const Ints& dimensions = op.ints(Attr::kDimensions);
  const Lines lines(op, dimensions.empty() ? shape.rank() - 1 : dimensions[0]);
  const auto permute = [&](int64_t line, IntSpan order) {
    const int64_t start = lines.starts[line];
    for (size_t i = 0; i < inputs.size(); ++i) {
      const ElementWriter writer(outputs[i]);
      for (size_t k = 0; k < order.size(); ++k)
        writer.set(start + lines.steps[k], inputs.at(i, start + order[k]));
    }
  };

  // Older HLO has no comparator, and sorts by the first operand.
  if (op.instruction.callees.empty()) {
    sort_by_keys(lines, total_order_keys(op.operand(0), false), lines.steps.size(), permute);
    return op.pack(std::move(outputs));
  }
  std::vector<ElementType> types;
  for (const ElementType type : inputs.types) types.insert(types.end(), 2, type);
  ScalarFunction comparator(op, op.instruction.callees[0], types, {ElementType::kPred},
                            shape.element_count());
  if (const std::optional<Ints> keys = comparator_keys(comparator, inputs, shape.element_count())) {
    sort_by_keys(lines, *keys, lines.steps.size(), permute);
  } else {
    sort_by_comparator(lines, comparator, inputs, permute);
  }
  return op.pack(std::move(outputs));
}

Literal run_topk(const Operation& op) {
  const Literal& input = op.operand(0);
  const Lines lines(op, input.shape().rank() - 1);
  std::vector<Literal> outputs;
  outputs.emplace_back(op.output(0).with_type(input.shape().type()));
  outputs.emplace_back(op.output(1));
  const int64_t k = op.output(0).dimensions().back();
  const Ints keys = total_order_keys(input, op.attributes().flag(Attr::kLargest, /*absent=*/true));
  sort_by_keys(lines, keys, k, [&](int64_t line, IntSpan order) {
    for (int64_t i = 0; i < k; ++i) {
      ElementWriter(outputs[0])
          .set(line * k + i, ElementReader(input)[lines.starts[line] + order[i]]);
      outputs[1].set_integer(line * k + i, order[i]);
    }
  });
  return op.pack(std::move(outputs));
}

}  // namespace hlod::eval
