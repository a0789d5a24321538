// What the parser makes of a statement, before any name is looked up.
#pragma once

#include <optional>
#include <vector>

#include "ir/core/diagnostic.h"
#include "ir/core/instruction.h"
#include "ir/core/module_header.h"

namespace hlod {

struct Operation;
struct Statement;

// A use of a name. Its span leaves out the `%`.
struct OperandSyntax {
  Span name;
  Ints tuple_index;               // As in `%state#0#1`.
  std::optional<Shape> shape;     // As in `add(f32[] %x, ...)`.
  std::vector<Operation> nested;  // One, in place of a name: `negate(f32[] constant(1))`.
};

struct CalleeSyntax {
  Attr key;
  Span name;
  std::vector<Statement> body;  // In place of a name: `to_apply={ ... }`.
};

struct AttributeSyntax {
  Attr key;
  Span key_span, value_span;
};

// What follows `name =`. Where it is broken, the parts ahead of the fault are there.
struct Operation {
  Span shape_span, opcode_span;  // The first is empty if the shape is left to be inferred.
  Span operands_span;            // With the parentheses.
  // Opcode, shape, attributes, literal and parameter number.
  Instruction instruction;
  // For `sort-start(...)`: the opcode is kAsyncStart, and this is kSort.
  std::optional<Opcode> wrapped_opcode;
  std::vector<OperandSyntax> operands;
  std::vector<CalleeSyntax> callees;  // In the order of Instruction::callees.
  std::vector<Span> control_predecessors;
  std::vector<AttributeSyntax> attributes;
};

struct Statement {
  enum Kind : uint8_t { kModuleHeader, kStackFrames, kOpen, kInstruction, kClose, kJunk };

  Kind kind = kJunk;
  bool is_broken = false;
  Span span;
  Span keyword;  // `ROOT` or `ENTRY`; empty without.
  Span name;     // Of an instruction, or of the computation that it opens.

  Operation operation;                 // kInstruction
  std::optional<Signature> signature;  // kOpen
  Span signature_span, result_span;
  std::vector<Span> parameter_names;
  std::string execution_thread;  // kClose
  Shared<ModuleHeader> header;
  Shared<StackFrameTables> stack_frames;
};

}  // namespace hlod
