// Operations on small constants.
#include <algorithm>

#include "../builders.h"

namespace hlod::algsimp {
namespace {

bool is_small_constant(Instruction x) {
  return x.is(kConstant) && count(x) <= kMaxFoldedElements && !x.literal().is_elided();
}

Instruction fold_small(const Site& at) {
  if (!at.first.is(kConstant) || !at.shape.is_array()) return {};
  int64_t elements = 0;
  for (size_t i = 0; i < at.root.operand_count(); ++i) {
    if (!is_small_constant(at.root.operand(i))) return {};
    elements += count(at.root.operand(i));
  }
  const int64_t results = at.shape.element_count();
  if (results == 0 || results > std::min(elements, kMaxFoldedElements)) return {};
  std::vector<Literal> values;
  for (const Instruction operand : at.root.operands()) values.push_back(operand.literal());
  const Literal result = Module::of(at.root).evaluate(at.root, values, {.steps = 1 << 20});
  return result ? at.build.shaped(at.shape).constant(result) : Instruction();
}

}  // namespace

Family constant_rules() {
  std::vector<Opcode> foldable = elementwise_opcodes();
  foldable.insert(foldable.end(),
                  {kBitcastConvert, kConcatenate, kDynamicSlice, kDynamicUpdateSlice, kGather, kPad,
                   kReduce, kReshape, kReverse, kSlice, kTranspose});
  return {
      {"fold-small", "an operation on small constants becomes its result, if that is no larger",
       foldable, Needs::kPlain, fold_small},
  };
}

}  // namespace hlod::algsimp
