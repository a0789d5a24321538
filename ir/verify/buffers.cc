// A `b(...)` is mutable memory. Custom calls pass it on through their aliases, one after another,
// and so does dynamic-update-slice.
#include <map>

#include "ir/verify/structure.h"

namespace hlod::verify {
namespace {

constexpr Attr kAliasing = Attr::kOutputToOperandAliasing;

bool may_hold_buffers(const Check& check) {
  const Module& module = check.module();
  switch (check.opcode()) {
    case Opcode::kAsyncDone:
    case Opcode::kAsyncStart:
    case Opcode::kAsyncUpdate:
    case Opcode::kCustomCall:
    case Opcode::kDynamicUpdateSlice:
    case Opcode::kGetTupleElement:
    case Opcode::kOpaque:
    case Opcode::kOptBarrier:
    case Opcode::kTuple:
    case Opcode::kWhile:
      return true;
    case Opcode::kCall:
      return check.role().is_asynchronous ||
             field_of(check.attributes(), Attr::kFrontendAttributes, "_xla_stream_annotation");
    case Opcode::kParameter:
      return module.parent(check.id()) != module.entry();
    default:
      return false;
  }
}

// Operand -1 stands for the result.
using Position = std::pair<int64_t, ShapeIndex>;

void expect_each_aliased_once(Check& check, const std::map<Position, int>& aliased, int64_t operand,
                              const Shape& shape) {
  for_each_leaf(shape, [&](const ShapeIndex& index, const Shape& leaf) {
    if (!leaf.is_buffer()) return;
    const auto found = aliased.find({operand, index});
    const int count = found == aliased.end() ? 0 : found->second;
    if (count == 1) return;
    check.report(kAliasing, Code::kBufferUse, "the buffer at ", index, " of ",
                 operand < 0 ? "the result" : phrase(Operand{operand}),
                 " must be in one alias, but is in ", count);
  });
}

}  // namespace

void check_buffer_holder(Check& check) {
  if (!may_hold_buffers(check)) {
    check.report(Anchor::kShape, Code::kBufferUse, "this ", check.opcode(),
                 " cannot hold a buffer");
  }
  const size_t uses = check.module().uses(check.id()).size();
  if (check.declared().is_buffer() && uses > 1) {
    check.report(Anchor::kName, Code::kBufferUse, "a buffer may have one use, but this has ", uses,
                 " uses");
  }
}

void check_buffer_flow(Check& check, bool gives_buffer) {
  if (check.attributes().text(Attr::kCustomCallTarget) == "\"CreateBuffer\"") return;
  std::map<Position, int> aliased;
  for (OutputAlias& alias : output_aliases_of(check.attributes())) {
    ++aliased[{-1, std::move(alias.output_index)}];
    ++aliased[{alias.operand, std::move(alias.operand_index)}];
  }
  expect_each_aliased_once(check, aliased, -1, check.declared());
  for (int64_t i = 0; i < check.operand_count(); ++i) {
    // One wide tuple may feed many calls that have nothing to do with buffers.
    if (!gives_buffer && !check.operand(i).is_buffer()) continue;
    expect_each_aliased_once(check, aliased, i, check.operand(i));
  }
}

}  // namespace hlod::verify
