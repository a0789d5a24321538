#include "ir/eval/interpreter.h"

#include <algorithm>
#include <string>
#include <utility>

#include "ir/eval/collectives.h"
#include "ir/eval/evaluator.h"
#include "ir/syntax/literal_text.h"

namespace hlod::eval {
namespace {

Value constant_value(const Operation& op) {
  const Literal& literal = *op.instruction.literal;
  if (literal.written_text().empty()) return Value::borrow(literal);
  claim(op.budget, op.shape);
  return Value::own(expand_literal(literal), op.budget);
}

bool has_static_sizes(const Operation& op) {
  for (size_t i = 0; i < op.operands.size(); ++i) {
    const Shape& declared = op.declared_operand(i);
    if (declared.is_array() && op.operand(i).shape().dimensions() != declared.dimensions())
      return false;
  }
  return true;
}

[[noreturn]] void fail_at(const Module& module, InstructionId id, const Error& cause) {
  const Instruction& instruction = module[id];
  const std::string_view opcode = instruction.opcode == Opcode::kOpaque
                                      ? instruction.attributes.text(Attr::kOpaqueOpcode)
                                      : name_of(instruction.opcode);
  const std::string name = instruction.name.empty() ? "" : " %" + instruction.name;
  throw EvaluationError(id, "cannot evaluate " + std::string(opcode) + name + ": " + cause.what());
}

}  // namespace

bool is_pure(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  return !has_side_effect(instruction) && !info(opcode).is(OpcodeInfo::kCollective) &&
         opcode != Opcode::kPartitionId && opcode != Opcode::kReplicaId &&
         opcode != Opcode::kRngBitGenerator && opcode != Opcode::kCustomCall &&
         opcode != Opcode::kOpaque;
}

size_t chosen_branch(const Instruction& conditional, const Literal& selector) {
  if (selector.shape().type() == ElementType::kPred) return selector.integer(0) != 0 ? 0 : 1;
  return std::min(static_cast<size_t>(selector.integer(0)), conditional.callees.size() - 1);
}

Interpreter::Interpreter(const Module& module, EvaluationContext& context, Mode mode)
    : module_(module), context_(context), mode_(mode), plans_(module) {}

Value Interpreter::call(ComputationId computation, std::vector<Value> arguments) {
  const CallDepth depth(depth_);
  Frame frame(plans_.of(computation), std::move(arguments));
  while (const InstructionId id = frame.next()) frame.finish_step(apply(id, frame.operands()));
  return frame.take_result();
}

Value Interpreter::apply(InstructionId id, std::span<const Value> operands) {
  const Instruction& instruction = module_[id];
  Budget& budget = context_.budget();
  try {
    if (mode_ == Mode::kPureOnly && !is_pure(instruction)) {
      throw Error("its operands alone do not decide what it does");
    }
    if (instruction.opcode != Opcode::kParameter && has_unknown_parts(instruction))
      throw Error("its meaning is not known");
    budget.spend(kStepsPerInstruction + static_cast<double>(operands.size()));
    return as_declared(
        dispatch({*this, module_, budget, instruction, held_shape(instruction.shape), operands}),
        instruction);
  } catch (const EvaluationError&) {
    throw;
  } catch (const Error& cause) {
    fail_at(module_, id, cause);
  }
}

Value Interpreter::as_declared(Value value, const Instruction& instruction) {
  const Shape& declared = held_shape(instruction.shape);
  // Kernels trust what they are given, so a rule that the verifier leaves loose must not reach one.
  const bool agrees =
      value.is_tuple()
          ? declared.is_tuple() && std::ssize(value.elements()) == declared.tuple_size()
          : !declared.is_tuple() && value.array().shape().is_array() == declared.is_array() &&
                value.array().shape().rank() == declared.rank();
  if (!agrees) throw Error("its value does not have the shape " + declared.text_without_layout());
  if (!declared.is_array() || value.array().shape().type() == declared.type()) return value;
  Budget& budget = context_.budget();
  return Value::own(value.to_literal(declared, budget), budget);
}

Value Interpreter::dispatch(const Operation& op) {
  using enum Opcode;
  const Instruction& instruction = op.instruction;
  const std::span<const Value> operands = op.operands;
  const auto all_operands = [&] { return std::vector(operands.begin(), operands.end()); };
  // clang-format off
  switch (instruction.opcode) {
    case kAddDependency: case kAllReduceDone: case kCopy: case kDomain:
    case kOptBarrier: case kParameter:
      return operands[0];
    case kAfterAll: return zeros(op, op.shape);
    case kAllGatherDone: case kCollectivePermuteDone:
      return operands[0].element(1);
    case kAsyncDone: case kAsyncStart: case kAsyncUpdate: return run_async_step(op);
    case kBitcast:
      if (op.shape.is_array()) break;
      if (fits(op.declared_operand(0), op.shape)) return operands[0];
      throw Error("it reinterprets only arrays");
    case kCall: case kFusion: return call(instruction.callees[0], all_operands());
    case kConditional: return run_conditional(op);
    case kConstant: return constant_value(op);
    case kCopyDone: return operands[0].element(0);
    case kCopyStart: return with_context(op, {operands[0], operands[0]});
    case kCustomCall: return run_custom_call(op);
    case kDynamicReshape: return Value::own(run_dynamic_reshape(op), op.budget);
    case kGetDimensionSize: return Value::own(run_get_dimension_size(op), op.budget);
    case kGetTupleElement: return operands[0].element(op.attributes().integer(Attr::kIndex));
    case kInfeed: case kOutfeed: case kRecv: case kRecvDone: case kSend: case kSendDone:
      return run_queue_operation(op);
    case kPartitionId: case kReplicaId: return run_device_id(op);
    case kScan: return run_scan(op);
    case kSelect: case kTupleSelect:
      if (op.shape.is_tuple()) return operands[op.operand(0).integer(0) != 0 ? 1 : 2];
      break;
    case kSetDimensionSize: return Value::own(run_set_dimension_size(op), op.budget);
    case kTuple: return Value::tuple(all_operands());
    case kWhile: return run_while(op);
    default: break;
  }
  // clang-format on
  if (const Kernel kernel = kernel_for(instruction.opcode)) {
    return has_static_sizes(op) ? run_kernel(kernel, op) : run_dynamic(kernel, op);
  }
  if (info(instruction.opcode).is(OpcodeInfo::kCollective)) return run_collective_alone(op);
  throw Error("its meaning is not known");
}

Value Interpreter::run_conditional(const Operation& op) {
  const size_t branch = chosen_branch(op.instruction, op.operand(0));
  return call(op.instruction.callees[branch], {op.operands[1 + branch]});
}

Value Interpreter::run_while(const Operation& op) {
  Value state = op.operands[0];
  while (call(op.instruction.while_condition(), {state}).array().integer(0) != 0) {
    state = call(op.instruction.while_body(), {state});
  }
  return state;
}

}  // namespace hlod::eval
