#include "ir/verify/structure.h"

#include <algorithm>

#include "ir/verify/rules/rules.h"

namespace hlod::verify {
namespace {

struct ShapeFeatures {
  bool has_unbounded = false, has_buffer = false;

  void add(const Shape& shape) {
    has_unbounded |= shape.has_unbounded_dimension();
    has_buffer |= shape.is_buffer();
    for (const Shape& element : shape.elements()) add(element);
  }
};

// Each parameter looks only at its neighbours by number, so one that is missing is one fault.
void check_parameter_number(Check& check) {
  const Module& module = check.module();
  const ComputationId parent = module.parent(check.id());
  const int64_t number = check.instruction().parameter_number;
  if (number < 0) {
    check.report(Anchor::kOpcode, Code::kParameterNumber, "a parameter's number cannot be ",
                 number);
  } else if (const InstructionId first = module.parameter(parent, number); first != check.id()) {
    check.report(Anchor::kOpcode, Code::kParameterNumber, "parameter ", number, " is defined twice")
        .note(anchor_at(first), "it is first defined here");
  } else if (number > 0 && !module.parameter(parent, number - 1)) {
    check
        .report(Anchor::kOpcode, Code::kParameterNumber, "there is a parameter ", number,
                ", but no parameter ", number - 1)
        .unless_broken(parent);
  }
}

void check_parameter_replication(Check& check) {
  const Attribute* flags = check.attributes().find(Attr::kParameterReplication);
  if (flags == nullptr) return;
  const int64_t found = flags->text() == "{}" ? 0 : std::ranges::count(flags->text(), ',') + 1;
  const int64_t expected = check.declared().leaf_count();
  if (found == expected) return;
  check.report(Attr::kParameterReplication, Code::kInvalidAttribute,
               "parameter_replication: expected ", Count{expected, "flag"}, ", found ", found);
}

void check_role(Check& check) {
  const Module& module = check.module();
  const ComputationId parent = module.parent(check.id());
  if (module.is_root(check.id())) {
    if (!check.role().is_fused_twice) return;
    check
        .report(Anchor::kName, Code::kSharedFusion,
                "several fusions call this computation, but each needs its own")
        .fault.where = anchor_at(parent);
    return;
  }
  const Opcode opcode = check.opcode();
  if (check.role().is_asynchronous) {
    // Transfers may be started as a group, and a barrier takes its operands out of tuples.
    if (opcode == Opcode::kParameter || opcode == Opcode::kSend || opcode == Opcode::kRecv ||
        opcode == Opcode::kGetTupleElement || !module[parent].execution_thread.empty()) {
      return;
    }
    check
        .report(Anchor::kName, Code::kStrayInstruction,
                "an asynchronous computation may hold only parameters and its root")
        .unless_broken(parent);
  } else if (module.uses(check.id()).empty() && opcode != Opcode::kOpaque &&
             !has_side_effect(check.instruction())) {
    check
        .report(Anchor::kName, Code::kStrayInstruction,
                "nothing uses this instruction of a fused computation")
        .unless_broken(parent);
  }
}

std::string_view thread_name(std::string_view thread) { return thread.empty() ? "main" : thread; }

// Only an asynchronous start or a call can move work to another thread.
void check_threads(Check& check) {
  const Module& module = check.module();
  const Opcode opcode = check.opcode();
  if (opcode != Opcode::kWhile && opcode != Opcode::kConditional && opcode != Opcode::kFusion) {
    return;
  }
  const Computation& parent = module[module.parent(check.id())];
  if (parent.is_implicit) return;
  const std::string_view own = thread_name(parent.execution_thread);
  for (ComputationId callee : check.instruction().callees) {
    const std::string_view other = thread_name(module[callee].execution_thread);
    if (other == own || module[callee].is_implicit) continue;
    check
        .report(Anchor::kOpcode, Code::kExecutionThread, "this ", opcode, " is on thread \"", own,
                "\", but calls a computation on thread \"", other, "\"")
        .note(anchor_at(callee), "it is defined here");
  }
}

}  // namespace

void check_instruction(Check& check) {
  const Instruction& instruction = check.instruction();
  if (instruction.opcode == Opcode::kPlaceholder) return;
  if (instruction.opcode == Opcode::kParameter) {
    check_parameter_number(check);
    check_entry_parameter(check);
  }
  if (check.role() != Role{}) check_role(check);
  if (!instruction.callees.empty()) check_threads(check);
  check_pairing(check);
  if (instruction.shape.is_unknown()) return;

  ShapeFeatures features;
  features.add(instruction.shape);
  if (features.has_unbounded) {
    check.report(Anchor::kShape, Code::kUnboundedDimension,
                 "XLA cannot compile a dimension of `?`; give it a bound, as in `<=1024`");
    return;
  }
  apply_rule(check);
  if (instruction.opcode == Opcode::kParameter) check_parameter_replication(check);
  if (features.has_buffer) check_buffer_holder(check);
  if (instruction.opcode == Opcode::kCustomCall) check_buffer_flow(check, features.has_buffer);
  if (instruction.attributes.has(Attr::kSharding)) check_sharding(check);
  if (!instruction.callees.empty()) check_sharding_agreement(check);
}

}  // namespace hlod::verify
