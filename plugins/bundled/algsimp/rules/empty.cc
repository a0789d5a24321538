// Arrays without elements.

#include "../builders.h"

namespace hlod::algsimp {
namespace {

// An empty constant is printed with a pair of braces for each empty row.
bool has_few_rows(Shape shape) {
  int64_t rows = 1;
  for (const int64_t size : shape.dimensions()) {
    if (size == 0) break;
    if (size > kMaxFoldedElements / rows) return false;
    rows *= size;
  }
  return true;
}

Instruction empty_result(const Site& at) {
  if (at.shape.element_count() != 0 || !at.shape.is_array() || at.shape.is_dynamic()) return {};
  if (!has_few_rows(at.shape)) return {};
  return at.build.shaped(at.shape).constant(Module::of(at.root).literal_from_bytes(at.shape, ""));
}

// Each result of a variadic reduction is its initial value.
Instruction reduce_of_empty(const Site& at) {
  if (count(at.first) != 0) return {};
  if (at.shape.is_array()) return filled(at, at.second);
  std::vector<Instruction> results;
  for (int64_t i = 0, n = at.shape.tuple_size(); i < n; ++i) {
    results.push_back(broadcast_to(at, at.root.operand(n + i), at.shape.element(i).dimensions()));
  }
  return at.build.tuple(results);
}

Instruction pad_of_empty(const Site& at) {
  return count(at.first) == 0 ? filled(at, at.second) : Instruction();
}

Instruction product_of_empty(const Site& at) {
  if (at.type == ElementType::kF8E8M0FNU) return {};
  return count(at.first) == 0 || count(at.second) == 0 ? filled(at, 0) : Instruction();
}

Instruction empty_update(const Site& at) {
  if (!at.shape.is_array()) return {};
  const Instruction update = at.opcode == kScatter ? at.root.operand(2) : at.second;
  return count(update) == 0 ? at.first : Instruction();
}

}  // namespace

Family empty_rules() {
  std::vector<Opcode> pure = elementwise_opcodes();
  pure.insert(pure.end(), {kBitcastConvert, kBroadcast, kConcatenate, kConvolution, kDot,
                           kDynamicSlice, kDynamicUpdateSlice, kGather, kIota, kMap, kPad, kReduce,
                           kReduceWindow, kReshape, kReverse, kScatter, kSlice, kSort, kTranspose});
  return {
      {"empty-result", "an array without elements becomes a constant", pure, Needs::kNothing,
       empty_result},
      {"reduce-of-empty",
       "a reduction of nothing becomes its initial value",
       {kReduce},
       Needs::kPlain,
       reduce_of_empty},
      {"pad-of-empty",
       "a pad of nothing becomes its padding value",
       {kPad},
       Needs::kPlain,
       pad_of_empty},
      {"product-of-empty",
       "a dot or a convolution of nothing becomes zero",
       {kDot, kConvolution},
       Needs::kPlain,
       product_of_empty},
      {"empty-update",
       "an update or a scatter of nothing goes",
       {kDynamicUpdateSlice, kScatter},
       Needs::kPlain,
       empty_update},
  };
}

}  // namespace hlod::algsimp
