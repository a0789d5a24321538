#include "write_back.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "buffers.h"
#include "fusions.h"
#include "precedence.h"

namespace hlod::sdk {
namespace {

// An instruction, and the step that it is or is fused into.
struct Located {
  Instruction step, part;
};

// What computes the same bytes.
Located look_through(Located at) {
  while (true) {
    const Instruction outside = step_behind(at.step, at.part);
    if (outside) at = {outside, operation_of(outside)};
    if (at.part.is(Opcode::kBitcast) || is_plain_copy(at.part)) {
      at.part = at.part.operand(0);
    } else if (!at.part.is(Opcode::kParameter) || at.part == at.step) {
      return at;
    }
  }
}

Ints long_dimensions(Shape shape) {
  Ints numbers;
  for (int64_t d = 0; d < shape.rank(); ++d) {
    if (shape.dimension(d) != 1) numbers.push_back(d);
  }
  return numbers;
}

bool is_row_major(Shape shape) { return shape == shape.with_dimensions(shape.dimensions()); }

bool differ_in_unit_dimensions(Shape a, Shape b) {
  return a.type() == b.type() && is_row_major(a) && is_row_major(b) &&
         std::ranges::equal(long_dimensions(a), long_dimensions(b),
                            [&](int64_t i, int64_t j) { return a.dimension(i) == b.dimension(j); });
}

// Makes a part of the step `from` available in `writer`, which runs later.
Instruction bring(Located from, Instruction writer) {
  if (from.step == writer) return from.part;
  if (from.part.is(Opcode::kConstant)) return Builder(writer.callee().root()).clone(from.part, {});
  const Instruction outside = step_behind(from.step, from.part);
  if (!outside) return add_operand(writer, outline(from.step, from.part, "written_part"));
  const Instruction saved = Builder(from.step).shaped(outside.shape()).copy(outside);
  ensure_order(saved, from.step);
  return add_operand(writer, saved);
}

}  // namespace

void narrow_write_back(Instruction writer, Instruction array) {
  if (!is_loop_fusion(writer)) return;
  const Instruction outer = writer.callee().root();
  const Shape row = outer.operand(1).shape();
  const auto [step, inner] = look_through({writer, outer.operand(1)});
  if (!inner.is(Opcode::kDynamicUpdateSlice) || !differ_in_unit_dimensions(row, inner.shape()))
    return;
  const Shape change = inner.operand(1).shape();
  const std::vector<Instruction> parts = inner.operands();
  const Located read = look_through({step, inner.operand(0)});
  if (!read.part.is(Opcode::kDynamicSlice) || read.part.shape() != row ||
      step_behind(read.step, read.part.operand(0)) != array || !is_row_major(change) ||
      4 * change.byte_size() > row.byte_size() ||
      inner.operand(2).shape() != outer.operand(2).shape() ||
      !std::all_of(parts.begin() + 1, parts.end(), is_harmless_to_outline)) {
    return;
  }

  const Ints ours = long_dimensions(row), theirs = long_dimensions(inner.shape());
  std::vector<Instruction> operands = outer.operands();
  Ints window(row.rank(), 1);
  for (size_t i = 0; i < ours.size(); ++i) {
    window[ours[i]] = change.dimension(theirs[i]);
    operands[2 + ours[i]] = bring({step, inner.operand(2 + theirs[i])}, writer);
  }
  operands[1] = Builder(outer)
                    .shaped(row.with_dimensions(window))
                    .unary(Opcode::kBitcast, bring({step, inner.operand(1)}, writer));
  const std::vector<Instruction> former_parts = outer.operands(), former_steps = writer.operands();
  outer.set_operands(operands);
  for (const Instruction part : former_parts) {
    if (part.exists()) part.remove_if_dead();
  }
  writer.erase(Attr::kBackendConfig);  // Its split over threads was for the whole row.
  if (is_loop_fusion(step)) tidy_operands(step);
  tidy_operands(writer);
  for (const Instruction former : former_steps) retire(former, writer);
}

}  // namespace hlod::sdk
