#pragma once

#include "ir/core/attribute.h"
#include "ir/core/ids.h"
#include "ir/core/literal.h"
#include "ir/core/opcode.h"
#include "ir/core/shape.h"
#include "support/name.h"
#include "support/shared.h"
#include "support/small_list.h"

namespace hlod {

// What an instruction says. The module keeps where it stands and who uses it.
struct Instruction {
  using Operands = SmallList<InstructionId, 3>;
  using Callees = SmallList<ComputationId, 2>;

  Name name;  // Without `%`. Empty for a nested operand, which nothing can name.
  Opcode opcode = Opcode::kPlaceholder;
  Shape shape;
  Operands operands;
  // while: body, condition. conditional: the branches, true first. select-and-scatter: select,
  // scatter. Of an asynchronous chain, only the start has one.
  Callees callees;
  int32_t parameter_number = -1;
  Attributes attributes;
  Shared<Literal> literal;  // Of a constant.

  ComputationId while_body() const { return callees[0]; }
  ComputationId while_condition() const { return callees[1]; }
};

// Whether its opcode, an attribute, an attribute's value or a part of its shape is new to us.
bool has_unknown_parts(const Instruction& instruction);

// Whether the instruction itself has an effect, as any may that has an unknown opcode or attribute.
// Its callees are not looked at.
bool has_side_effect(const Instruction& instruction);

}  // namespace hlod
