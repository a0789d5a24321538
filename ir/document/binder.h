#pragma once

#include <span>
#include <vector>

#include "ir/document/document_state.h"
#include "ir/document/repeats.h"

namespace hlod {

// Turns the operations of one segment into instructions, by looking up their names. What it
// cannot bind becomes a placeholder.
class Binder {
 public:
  Binder(Document::State& state, SegmentId id) : state_(state), id_(id), segment_(state[id]) {}

  // The place in a computation just after an instruction, or at the start. Only what lies ahead
  // of it is visible.
  struct Place {
    ComputationId computation;
    InstructionId after;
  };
  struct Bound {
    Instruction instruction;
    std::vector<InstructionId> control_predecessors;
    size_t first_missing_name = 0;
  };

  // Adds nested operands to the module, moving `place` past them.
  Bound bind(Statement& statement, Place& place);
  Bound bind(const Repeat& repeat, const LocalSpan* references, Place place);
  // Puts it at `place`, as `reused` if that is an instruction, and moves `place` past it.
  InstructionId emit(Bound&& bound, Place& place, InstructionId reused = {});

  void error(Span span, std::string code, std::string message);
  SegmentExtras& extras();

 private:
  Bound bind(Operation& operation, bool is_broken, Place& place,
             std::span<const InstructionId> old_operands = {});
  void prefetch(const Operation& operation, std::span<const InstructionId> old_operands, size_t at);
  InstructionId bind_operand(OperandSyntax& operand, bool is_broken, Place& place);
  InstructionId emit_tuple_element(InstructionId tuple, int64_t index, Span name, Place& place);
  InstructionId look_up(Span name, Place place);
  ComputationId look_up_callee(Span name, ComputationId caller);
  Name name_at(Span span) const;
  size_t missing_name_count() const {
    return segment_.extras() ? segment_.extras()->missing_names.size() : 0;
  }
  ComputationId bind_callee(CalleeSyntax& callee, ComputationId caller);
  ComputationId add_implicit(std::string name, ComputationId caller);
  InstructionId emit_inner(Bound bound, Place& place, Span span);
  bool complete(Operation& operation, ComputationId scope);
  void apply_fixed_shape(Operation& operation);
  void wrap_async(Operation& operation, ComputationId scope);
  std::vector<Shape> bind_late(Instruction& wrapped, const Instruction& start);
  void miss(Span name, ComputationId scope);

  Document::State& state_;
  SegmentId id_;
  Segment& segment_;
};

}  // namespace hlod
