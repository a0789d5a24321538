// The arithmetic opcodes on the three wide types. A unary one ignores `b`.
#pragma once

#include <cstdint>

#include "ir/core/opcode.h"
#include "ir/eval/element.h"

namespace hlod::eval {

// Each throws Error for an opcode that has no meaning for `type`.
// The operands are extended from `type`, and the result is yet to be wrapped to it.
uint64_t integer_arithmetic(Opcode opcode, ElementType type, int64_t a, int64_t b);
double real_arithmetic(Opcode opcode, ElementType type, double a, double b);
Complex complex_arithmetic(Opcode opcode, ElementType type, Complex a, Complex b);

}  // namespace hlod::eval
