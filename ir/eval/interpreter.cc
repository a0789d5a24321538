#include "ir/eval/interpreter.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>

#include "ir/eval/collectives.h"
#include "ir/eval/evaluator.h"
#include "ir/eval/frame.h"
#include "ir/syntax/literal_text.h"

namespace hlod::eval {
namespace {

Value constant_value(const Operation& op) {
  const Literal& literal = *op.instruction.literal;
  if (literal.written_text().empty()) return Value::borrow(literal);
  claim(op.budget, op.shape);
  return Value::own(expand_literal(literal), op.budget);
}

// Moving a value lets its last user update it in place.
std::vector<Value> taken(std::span<Value> values) {
  return {std::make_move_iterator(values.begin()), std::make_move_iterator(values.end())};
}

// A scalar in place of an array is a broadcast that the plan left out.
bool has_static_sizes(const Operation& op) {
  for (size_t i = 0; i < op.operands.size(); ++i) {
    const Shape& declared = op.declared_operand(i);
    if (declared.is_array() && op.operand(i).shape().rank() > 0 &&
        op.operand(i).shape().dimensions() != declared.dimensions())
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

Value Interpreter::call(ComputationId computation, std::span<Value> arguments) {
  const CallDepth depth(depth_);
  Frame frame(plans_.of(computation), arguments);
  while (true) {
    frame.take_short_cuts(context_.budget());
    const Plan::Step* step = frame.next();
    if (!step) break;
    Value result = apply(step->id, frame.operands());
    for (const Value& operand : frame.operands()) spare_arrays_.salvage(operand);
    frame.finish_step(std::move(result));
  }
  return frame.take_result();
}

Value Interpreter::apply(InstructionId id, std::span<Value> operands) {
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
        dispatch({*this, module_, budget, instruction, held_shape(instruction.shape), operands},
                 operands),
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

Value Interpreter::dispatch(const Operation& op, std::span<Value> operands) {
  using enum Opcode;
  const Instruction& instruction = op.instruction;
  // clang-format off
  switch (instruction.opcode) {
    case kAddDependency: case kAllReduceDone: case kCopy: case kDomain:
    case kOptBarrier: case kParameter:
      return std::move(operands[0]);
    case kAfterAll: return zeros(op, op.shape);
    case kAllGatherDone: case kCollectivePermuteDone:
      return operands[0].element(1);
    case kAsyncDone: case kAsyncStart: case kAsyncUpdate: return run_async_step(op);
    case kBitcast:
      if (op.shape.is_array()) break;
      if (fits(op.declared_operand(0), op.shape)) return operands[0];
      throw Error("it reinterprets only arrays");
    case kCall: case kFusion: return call(instruction.callees[0], operands);
    case kConditional: {
      const size_t branch = chosen_branch(instruction, op.operand(0));
      return call(instruction.callees[branch], operands.subspan(1 + branch, 1));
    }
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
    case kTuple: return Value::tuple(taken(operands));
    case kWhile: return run_while(instruction, std::move(operands[0]));
    default: break;
  }
  // clang-format on
  if (const Kernel kernel = kernel_for(instruction.opcode)) {
    return has_static_sizes(op) ? run_kernel(kernel, op) : run_dynamic(kernel, op);
  }
  if (info(instruction.opcode).is(OpcodeInfo::kCollective)) return run_collective_alone(op);
  throw Error("its meaning is not known");
}

Value Interpreter::run_while(const Instruction& loop, Value state) {
  const auto goes_on = [&](Value copy) {
    return call(loop.while_condition(), {&copy, 1}).array().integer(0) != 0;
  };
  while (goes_on(state)) state = call(loop.while_body(), {&state, 1});
  return state;
}

}  // namespace hlod::eval
