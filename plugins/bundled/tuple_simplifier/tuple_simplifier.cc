// Cancels packing a tuple against unpacking it.

#include "hlod/hlod.h"

namespace hlod::sdk {
namespace {

// get-tuple-element(tuple(a, b), 1) is b.
Instruction unpacked(Instruction element) {
  const Instruction tuple = element.operand(0);
  return tuple.is(Opcode::kTuple) ? tuple.operand(element.tuple_index()) : Instruction();
}

// tuple(get-tuple-element(t, 0), get-tuple-element(t, 1)) is t.
Instruction repacked(Instruction tuple) {
  Instruction source;
  for (size_t i = 0; i < tuple.operand_count(); ++i) {
    const Instruction element = tuple.operand(i);
    if (!element.is(Opcode::kGetTupleElement) || element.tuple_index() != static_cast<int64_t>(i) ||
        (source && element.operand(0) != source)) {
      return {};
    }
    source = element.operand(0);
  }
  return source;
}

Instruction simplify(Instruction subject) {
  const Opcode opcode = subject.opcode();
  if (opcode != Opcode::kGetTupleElement && opcode != Opcode::kTuple) return {};
  const Instruction simpler = opcode == Opcode::kTuple ? repacked(subject) : unpacked(subject);
  const bool fits = simpler && !subject.has_control_edges() &&
                    simpler.shape().equal_ignoring_layout(subject.shape());
  return fits ? simpler : Instruction();
}

void run(Module module) { rewrite(module, "tuple-round-trip", simplify, 1); }

}  // namespace
}  // namespace hlod::sdk

HLOD_PLUGIN({.name = "tuple-simplifier",
             .description = "Cancels tuple against get-tuple-element",
             .run = hlod::sdk::run})
