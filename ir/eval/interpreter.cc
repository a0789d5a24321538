#include "ir/eval/interpreter.h"

#include <algorithm>
#include <string>

#include "ir/core/limits.h"
#include "ir/eval/evaluator.h"
#include "support/reversed.h"

namespace hlod::eval {
namespace {

// What dispatching and allocating cost, beside an operation on one element.
constexpr double kStepsPerInstruction = 16;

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

// The instructions that the root and the side effects need, in order. Step i fills slot i.
struct Interpreter::Plan {
  struct Input {
    uint32_t slot;
    bool is_last_use;
  };
  struct Step {
    InstructionId id;
    bool is_used;
  };
  std::vector<Step> steps;
  std::vector<Input> inputs;  // The operands of all steps.
  uint32_t root_slot = 0;
  bool has_effects = false;
};

class Interpreter::CallDepth {
 public:
  explicit CallDepth(int& depth) : depth_(depth) {
    if (depth_ > limits::kCallDepth) {
      throw Error("calls nest more than " + std::to_string(limits::kCallDepth) + " deep");
    }
    ++depth_;
  }
  CallDepth(const CallDepth&) = delete;
  CallDepth& operator=(const CallDepth&) = delete;
  ~CallDepth() { --depth_; }

 private:
  int& depth_;
};

Interpreter::Interpreter(const Module& module, EvaluationContext& context, Mode mode)
    : module_(module), context_(context), mode_(mode) {}

Interpreter::~Interpreter() = default;

const Interpreter::Plan& Interpreter::plan_of(ComputationId computation) {
  if (const auto known = plans_.find(computation); known != plans_.end()) return *known->second;
  std::unique_ptr<Plan> plan = make_plan(computation);
  return *(plans_[computation] = std::move(plan));
}

bool Interpreter::has_effects(const Instruction& instruction) {
  const CallDepth depth(depth_);
  return has_side_effect(instruction) || instruction.opcode == Opcode::kOpaque ||
         std::ranges::any_of(instruction.callees,
                             [&](ComputationId callee) { return plan_of(callee).has_effects; });
}

std::unique_ptr<Interpreter::Plan> Interpreter::make_plan(ComputationId computation) {
  auto plan = std::make_unique<Plan>();
  const InstructionId root = module_[computation].root;
  if (!root) throw Error("%" + module_[computation].name + " has no instructions");
  // Going backwards, the first use met is the last, and slots are not yet known: inputs hold ids.
  absl::flat_hash_map<InstructionId, uint32_t> slots = {{root, 0}};
  for (InstructionId id = module_.last(computation); id; id = module_.previous(id)) {
    const bool is_used = slots.contains(id), is_effect = has_effects(module_[id]);
    if (!is_used && !is_effect) continue;
    plan->has_effects |= is_effect;
    plan->steps.push_back({id, is_used});
    for (const InstructionId operand : reversed(module_[id].operands)) {
      plan->inputs.push_back({operand.index, slots.try_emplace(operand).second});
    }
  }
  std::ranges::reverse(plan->steps);
  std::ranges::reverse(plan->inputs);
  for (uint32_t slot = 0; slot < plan->steps.size(); ++slot) slots[plan->steps[slot].id] = slot;
  for (Plan::Input& input : plan->inputs) input.slot = slots[InstructionId{input.slot}];
  plan->root_slot = slots[root];
  return plan;
}

Value Interpreter::call(ComputationId computation, std::span<const Value> arguments) {
  const Plan& plan = plan_of(computation);
  const CallDepth depth(depth_);
  std::vector<Value> slots(plan.steps.size()), operands;
  auto input = plan.inputs.begin();
  for (size_t slot = 0; slot < slots.size(); ++slot) {
    const auto [id, is_used] = plan.steps[slot];
    const Instruction& instruction = module_[id];
    if (instruction.opcode == Opcode::kParameter)
      operands.push_back(arguments[instruction.parameter_number]);
    for (size_t i = 0; i < instruction.operands.size(); ++i, ++input) {
      operands.push_back(input->is_last_use ? std::move(slots[input->slot]) : slots[input->slot]);
    }
    Value result = apply(id, operands);
    if (is_used) slots[slot] = std::move(result);
    operands.clear();
  }
  return std::move(slots[plan.root_slot]);
}

Value Interpreter::apply(InstructionId id, std::span<const Value> operands) {
  const Instruction& instruction = module_[id];
  Budget& budget = context_.budget();
  try {
    if (mode_ == Mode::kPureOnly && !is_pure(instruction)) {
      throw Error("its operands alone do not decide what it does");
    }
    budget.spend(kStepsPerInstruction + static_cast<double>(operands.size()));
    return as_declared(dispatch({*this, module_, budget, instruction, instruction.shape, operands}),
                       instruction);
  } catch (const EvaluationError&) {
    throw;
  } catch (const Error& cause) {
    fail_at(module_, id, cause);
  }
}

Value Interpreter::as_declared(Value value, const Instruction& instruction) {
  const Shape& declared = instruction.shape;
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
  const auto operand_tuple = [&] { return Value::tuple({operands.begin(), operands.end()}); };
  // clang-format off
  switch (instruction.opcode) {
    case kAddDependency: case kAllReduceDone: case kAsyncUpdate: case kCopy: case kDomain:
    case kOptBarrier: case kParameter:
      return operands[0];
    case kAfterAll: case kPartitionId: case kReplicaId: return zeros(op, op.shape);
    case kAllGatherDone: case kAsyncDone: case kCollectivePermuteDone:
      return operands[0].element(1);
    case kAsyncStart:
      return with_context(op, {operand_tuple(), call(instruction.callees[0], operands)});
    case kBitcast:
      if (op.shape.is_array()) break;
      if (fits(op.declared_operand(0), op.shape)) return operands[0];
      throw Error("it reinterprets only arrays");
    case kCall: case kFusion: return call(instruction.callees[0], operands);
    case kConditional: return run_conditional(op);
    case kConstant: return Value::borrow(*instruction.literal);
    case kCopyDone: return operands[0].element(0);
    case kCopyStart: return with_context(op, {operands[0], operands[0]});
    case kCustomCall: return run_custom_call(op);
    case kDynamicReshape: return Value::own(run_dynamic_reshape(op), op.budget);
    case kGetDimensionSize: return Value::own(run_get_dimension_size(op), op.budget);
    case kGetTupleElement: return operands[0].element(op.attributes().integer(Attr::kIndex));
    case kInfeed: case kOutfeed: case kRecv: case kRecvDone: case kSend: case kSendDone:
      return run_queue_operation(op);
    case kScan: return run_scan(op);
    case kSelect: case kTupleSelect:
      if (op.shape.is_tuple()) return operands[op.operand(0).integer(0) != 0 ? 1 : 2];
      break;
    case kSetDimensionSize: return Value::own(run_set_dimension_size(op), op.budget);
    case kTuple: return operand_tuple();
    case kWhile: return run_while(op);
    default: break;
  }
  // clang-format on
  if (const Kernel kernel = kernel_for(instruction.opcode)) {
    return has_static_sizes(op) ? run_kernel(kernel, op) : run_dynamic(kernel, op);
  }
  if (info(instruction.opcode).is(OpcodeInfo::kCollective)) return run_collective(op);
  throw Error("its meaning is not known");
}

Value Interpreter::run_conditional(const Operation& op) {
  const size_t branch = chosen_branch(op.instruction, op.operand(0));
  return call(op.instruction.callees[branch], op.operands.subspan(1 + branch, 1));
}

Value Interpreter::run_while(const Operation& op) {
  Value state = op.operands[0];
  while (call(op.instruction.while_condition(), {&state, 1}).array().integer(0) != 0) {
    state = call(op.instruction.while_body(), {&state, 1});
  }
  return state;
}

}  // namespace hlod::eval
