// The reference meaning of HLO on one device. docs/evaluator.md has the semantics.
#pragma once

#include <span>

#include "ir/core/literal.h"
#include "ir/core/module.h"
#include "ir/eval/context.h"

namespace hlod {

// An instruction that cannot run, an elided constant, or a limit that is passed.
class EvaluationError : public Error {
 public:
  EvaluationError(InstructionId instruction, const std::string& message)
      : Error(message), instruction(instruction) {}
  InstructionId instruction;  // The message names it too.
};

// Whether a value can stand for one of the declared shape. Layouts may differ, float types too as
// mixed precision allows, and a dynamic dimension may be below its bound.
bool fits(const Shape& value, const Shape& declared);

// All of these take verified HLO, and throw Error for arguments of the wrong shape.

// Runs what the root and the side effects depend on, in the order of the text. In arguments and
// results, a dynamic dimension has the size that it has at run time.
Literal evaluate(const Module& module, ComputationId computation,
                 std::span<const Literal> arguments, EvaluationContext& context);
Literal evaluate(const Module& module, ComputationId computation,
                 std::span<const Literal> arguments, EvaluationLimits limits = {});

// One instruction other than a parameter, with all that it calls, on the given values of its
// operands. The result has the instruction's shape: a dynamic dimension below its bound is refused.
Literal evaluate_instruction(const Module& module, InstructionId id,
                             std::span<const Literal* const> operands, EvaluationContext& context);
// For folding. Also refuses what the operands alone do not decide: side effects, random bits,
// device ids and collectives.
Literal evaluate_instruction(const Module& module, InstructionId id,
                             std::span<const Literal* const> operands,
                             EvaluationLimits limits = {});

}  // namespace hlod
