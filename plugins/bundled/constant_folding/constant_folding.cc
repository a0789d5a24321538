// Evaluates instructions whose operands are constants.

#include <algorithm>

#include "hlod/asynchronous.h"
#include "hlod/hlod.h"

namespace hlod::sdk {
namespace {

// Work in proportion to the result is always allowed. The rest comes out of `max-steps`.
constexpr int64_t kFreeSteps = 1024, kFreeStepsPerByte = 16;

// Whether the evaluator's answer holds on every device and backend.
bool is_portable(Instruction instruction) {
  switch (instruction.opcode()) {
    case Opcode::kPartitionId:
    case Opcode::kReplicaId:
    case Opcode::kCustomCall:
    case Opcode::kRngBitGenerator:
    case Opcode::kBitcast:
    case Opcode::kOptBarrier:
    case Opcode::kDomain:
      return false;
    default:
      return !instruction.is_collective() && !is_asynchronous(instruction.opcode()) &&
             instruction.allows(Action::kRewrite);
  }
}

bool is_known_constant(Instruction instruction) {
  return instruction.is(Opcode::kConstant) && !instruction.literal().is_elided();
}

bool is_known_broadcast(Instruction instruction) {
  return instruction.is(Opcode::kBroadcast) && is_known_constant(instruction.operand(0));
}

// An array, or a tuple of arrays, of a fixed size.
bool fits_constants(Shape shape) {
  for (int64_t i = 0; i < shape.tuple_size(); ++i) {
    if (!shape.element(i).is_array() || shape.element(i).is_dynamic()) return false;
  }
  return shape.is_tuple() || (shape.is_array() && !shape.is_dynamic());
}

class Folder {
 public:
  explicit Folder(Module module)
      : module_(module),
        max_bytes_(module.integer_option("max-bytes")),
        steps_left_(std::max<int64_t>(0, module.integer_option("max-steps"))) {}

  void run() {
    for (const Computation computation : module_.computations()) {
      if (!computation.exists()) continue;
      const bool may_fold = !is_wrapped_by_async(computation) && !is_fused(computation);
      for (const Instruction instruction : computation.instructions()) {
        if (!instruction.exists()) continue;
        const bool portable = is_portable_with_callees(instruction);
        if (!portable) unportable_[computation] = true;
        if (portable && may_fold && is_foldable(instruction)) fold(instruction);
      }
    }
  }

 private:
  // Backends take only scalar constants within a fusion.
  static bool is_fused(Computation computation) {
    return computation.call_count() == 1 && computation.callers()[0].is(Opcode::kFusion);
  }

  bool is_portable_with_callees(Instruction instruction) {
    for (size_t i = 0; i < instruction.callee_count(); ++i) {
      if (unportable_[instruction.callee(i)]) return false;
    }
    return is_portable(instruction);
  }

  // A broadcast is smaller than its value, and so is whatever is made of broadcasts alone.
  static bool is_foldable(Instruction instruction) {
    bool has_constant = false;
    for (size_t i = 0; i < instruction.operand_count(); ++i) {
      const bool is_constant = is_known_constant(instruction.operand(i));
      if (!is_constant && !is_known_broadcast(instruction.operand(i))) return false;
      has_constant = has_constant || is_constant;
    }
    const Opcode opcode = instruction.opcode();
    return has_constant && opcode != Opcode::kBroadcast && opcode != Opcode::kTuple &&
           (opcode != Opcode::kCopy || !instruction.shares_buffer()) &&
           fits_constants(instruction.shape()) && !instruction.has_side_effect() &&
           !instruction.has_control_edges() &&
           std::ranges::none_of(instruction.users(), &Instruction::is_marked_in_place);
  }

  // One instruction may use half of what is left, so an endless loop starves nothing after it.
  Literal evaluate_within_budget(Instruction instruction) {
    constexpr int64_t kMostBytes = int64_t{1} << 40;
    const int64_t free =
        kFreeSteps + kFreeStepsPerByte * std::min(instruction.shape().byte_size(), kMostBytes);
    const int64_t before = module_.evaluated_steps();
    const auto evaluate = [&](Instruction subject, Span<Literal> operands) {
      const int64_t steps = free + steps_left_ / 2 - (module_.evaluated_steps() - before);
      return module_.evaluate(subject, operands,
                              {.steps = std::max<int64_t>(steps, 1),
                               .bytes = 16 * std::clamp<int64_t>(max_bytes_, 1 << 16, kMostBytes)});
    };
    std::vector<Literal> operands;
    for (const Instruction operand : instruction.operands()) {
      const Literal value = operand.is(Opcode::kConstant)
                                ? operand.literal()
                                : evaluate(operand, {operand.operand(0).literal()});
      if (!value) break;
      operands.push_back(value);
    }
    const Literal result = operands.size() == instruction.operand_count()
                               ? evaluate(instruction, operands)
                               : Literal();
    for (const Literal operand : operands) operand.release();
    steps_left_ -=
        std::clamp<int64_t>(module_.evaluated_steps() - before - free, 0, steps_left_ / 2);
    return result;
  }

  void fold(Instruction instruction) {
    const Shape shape = instruction.shape();
    if (shape.byte_size() > max_bytes_) {
      module_.remark_missed("fold", instruction,
                            "its " + std::to_string(shape.byte_size()) + " bytes exceed max-bytes");
      return;
    }
    const Literal value = evaluate_within_budget(instruction);
    if (!value) {
      module_.remark_missed("fold", instruction, module_.last_refusal());
      return;
    }
    const Builder builder(instruction);
    std::vector<Instruction> elements;
    for (int64_t i = 0; i < shape.tuple_size(); ++i) {
      elements.push_back(builder.constant(value.element(i)));
    }
    if (instruction.replace_with(shape.is_tuple() ? builder.tuple(elements)
                                                  : builder.constant(value))) {
      module_.remark("fold", instruction);
    }
  }

  Module module_;
  int64_t max_bytes_, steps_left_;
  Table<bool> unportable_;
};

}  // namespace
}  // namespace hlod::sdk

HLOD_PLUGIN({.name = "constant_folding",
             .description = "Evaluates instructions whose operands are constants",
             .run = [](hlod::sdk::Module module) { hlod::sdk::Folder(module).run(); },
             .options = {{"max-bytes", hlod::sdk::kIntegerOption, "1048576",
                          "The largest constant to make"},
                         {"max-steps", hlod::sdk::kIntegerOption, "67108864",
                          "How much costly evaluation one run may do in all"}}})
