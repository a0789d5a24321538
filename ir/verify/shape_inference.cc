#include "ir/verify/shape_inference.h"

#include <algorithm>

#include "ir/verify/rules/rules.h"
#include "support/error.h"

namespace hlod {
namespace {

// The layout under which the transpose moves no element.
Layout transposed(Layout layout, IntSpan permutation) {
  for (int64_t& d : layout.minor_to_major) {
    d = std::ranges::find(permutation, d) - permutation.begin();
  }
  return layout;
}

// The rules leave layouts and precision open. Where XLA does not choose the plain one, nor do we.
Shape with_xla_layout_and_type(const Module& module, const Instruction& instruction,
                               const Shape& shape) {
  if (instruction.opcode == Opcode::kTranspose) {
    return shape.with_layout(transposed(module[instruction.operands[0]].shape.layout(),
                                        instruction.attributes.ints(Attr::kDimensions)));
  }
  if (instruction.opcode == Opcode::kReduceWindow && shape.is_array()) {
    return shape.with_type(module[instruction.operands[1]].shape.type());
  }
  return shape;
}

}  // namespace

std::optional<Shape> infer_shape(const Module& module, const Instruction& instruction) {
  verify::Findings findings;
  verify::Check check(module, instruction, findings);
  verify::apply_rule(check);
  for (const verify::Finding& finding : findings) {
    if (finding.fault.severity == Severity::kError) throw Error(finding.fault.message);
  }
  const std::optional<Shape> shape = check.inferred();
  return shape ? std::optional(with_xla_layout_and_type(module, instruction, *shape))
               : std::nullopt;
}

}  // namespace hlod
