#pragma once

#include <cstdint>
#include <span>

#include "ir/literal.h"
#include "ir/module.h"

namespace hlod {

struct EvaluationLimits {
  int64_t steps = int64_t{1} << 36;  // Roughly, operations on single elements.
  int64_t bytes = int64_t{4} << 30;  // Alive at once.
};

// These take verified HLO. They throw Error, naming the instruction, for what they cannot run,
// an elided constant, or a limit that is passed.
Literal evaluate(const Module& module, ComputationId computation,
                 std::span<const Literal> arguments, EvaluationLimits limits = {});
// One instruction without side effects, on the given values of its operands.
Literal evaluate_instruction(const Module& module, InstructionId id,
                             std::span<const Literal* const> operands,
                             EvaluationLimits limits = {});

}  // namespace hlod
