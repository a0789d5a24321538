// What is being typed at a place, judged from the text ahead of it. The statement is seldom whole.
#pragma once

#include <string>
#include <vector>

#include "ir/document/document.h"

namespace hlod {

struct Typing {
  enum Slot : uint8_t { kNothing, kShapeOrOpcode, kOpcode, kOperand, kAttribute, kCallee };

  Slot slot = kNothing;
  Span word;           // What a completion replaces, with any `%`.
  std::string prefix;  // Of that word, up to the caret.
  InstructionId instruction;
  bool uses_percent = false;  // As the statement's own name does.

  // The innermost operation around the caret, as it is spelt; empty ahead of any.
  std::string opcode;
  size_t operand = 0;               // Which one the caret is in,
  bool past_operands = false;       // unless it is among the attributes.
  Attr attribute = Attr::kUnknown;  // Whose value it is in.
  std::vector<Attr> attributes;     // Those that the statement has, but for that word.
};

Typing typing_at(const Document& document, size_t offset);

// The row whose operands and attributes go with that spelling: `sort` for `sort-start`.
std::optional<Opcode> opcode_spelt(std::string_view spelling);

}  // namespace hlod
