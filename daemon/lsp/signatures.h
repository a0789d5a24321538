// How an opcode is written: `slice(operand), slice=`.
#pragma once

#include <string>
#include <vector>

#include "ir/core/diagnostic.h"
#include "ir/core/opcode.h"

namespace hlod {

struct OpcodeSignature {
  std::string label;
  // In the label: the operands, and then the attributes in the order of the opcode's row.
  std::vector<Span> parts;
  size_t operand_count = 0;
  bool is_variadic = false;
};

OpcodeSignature signature_of(Opcode opcode, std::string_view spelling);

}  // namespace hlod
