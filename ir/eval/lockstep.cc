#include "ir/eval/lockstep.h"

#include <algorithm>
#include <map>
#include <utility>

#include "ir/eval/collectives.h"
#include "ir/eval/device_groups.h"
#include "ir/eval/frame.h"
#include "ir/eval/interpreter.h"
#include "support/check.h"

namespace hlod::eval {
namespace {

class Lockstep {
 public:
  // By device, for those that have come this way: a loop or a branch may leave some out.
  using Results = std::map<int64_t, Value>;
  using Operands = std::map<int64_t, std::vector<Value>>;

  Lockstep(const Module& module, EvaluationContext& context)
      : module_(module), context_(context), interpreter_(module, context) {}

  Results call(ComputationId computation, Operands arguments) {
    const CallDepth depth(depth_);
    const Plan& plan = interpreter_.plans().of(computation);
    std::map<int64_t, Frame> frames;
    for (auto& [device, values] : arguments) frames.try_emplace(device, plan, values);
    for (const Plan::Step& step : plan.steps) {
      const Instruction& instruction = module_[step.id];
      const bool is_joint = starts_exchange(instruction.opcode) || calls_jointly(instruction);
      Operands operands;
      for (auto& [device, frame] : frames) {
        frame.next();
        if (is_joint) {
          operands[device].assign(frame.operands().begin(), frame.operands().end());
        } else {
          context_.devices().current = device;
          frame.finish_step(interpreter_.apply(step.id, frame.operands()));
        }
      }
      if (!is_joint) continue;
      for (auto& [device, value] : apply_jointly(instruction, std::move(operands)))
        frames.at(device).finish_step(interpreter_.as_declared(std::move(value), instruction));
    }
    Results results;
    for (auto& [device, frame] : frames) results[device] = frame.take_result();
    return results;
  }

 private:
  bool calls_jointly(const Instruction& instruction) {
    using enum Opcode;
    const Opcode opcode = instruction.opcode;
    const bool is_control_flow = opcode == kCall || opcode == kFusion || opcode == kWhile ||
                                 opcode == kConditional ||
                                 (opcode == kAsyncStart && runs_at_start(module_, instruction));
    return is_control_flow && interpreter_.plans().calls_collectives(instruction);
  }

  Operation operation(const Instruction& instruction) {
    return {interpreter_, module_, context_.budget(), instruction, instruction.shape, {}};
  }

  Results apply_jointly(const Instruction& instruction, Operands operands) {
    if (has_unknown_parts(instruction))
      throw Error("the meaning of %" + instruction.name + " is not known");
    context_.budget().spend(kStepsPerInstruction * static_cast<double>(operands.size()));
    if (starts_exchange(instruction.opcode)) return exchange(instruction, operands);
    if (instruction.opcode == Opcode::kWhile) return run_while(instruction, std::move(operands));
    if (instruction.opcode == Opcode::kConditional) return run_conditional(instruction, operands);
    Results results = call(instruction.callees[0], operands);
    if (instruction.opcode != Opcode::kAsyncStart) return results;
    for (auto& [device, value] : results)
      value = with_context(operation(instruction), {Value::tuple(operands[device]), value});
    return results;
  }

  Results exchange(const Instruction& collective, const Operands& operands) try {
    const Operation op = operation(collective);
    const auto is_here = [&](int64_t device) { return operands.contains(device); };
    Results results;
    for (const Ints& group : device_groups(collective, context_.devices().counts)) {
      if (std::ranges::none_of(group, is_here)) continue;
      if (!std::ranges::all_of(group, is_here)) throw Error("only a part of its group reaches it");
      std::vector<std::span<const Value>> members;
      for (const int64_t device : group) members.emplace_back(operands.at(device));
      std::vector<Value> values = run_collective(op, members);
      for (size_t i = 0; i < group.size(); ++i) results[group[i]] = std::move(values[i]);
    }
    for (const auto& [device, values] : operands) {
      if (results.contains(device)) continue;
      if (collective.opcode != Opcode::kCollectiveBroadcast)
        throw Error("its groups leave out a device");
      results[device] = zeros(op, op.shape);
    }
    return results;
  } catch (const Error& cause) {
    throw Error("cannot evaluate collective %" + collective.name + ": " + cause.what());
  }

  Results run_while(const Instruction& loop, Operands states) {
    Results results;
    while (!states.empty()) {
      for (const auto& [device, goes_on] : call(loop.while_condition(), states)) {
        if (goes_on.array().integer(0) == 0) results[device] = states.extract(device).mapped()[0];
      }
      for (auto& [device, state] : call(loop.while_body(), std::exchange(states, {})))
        states[device] = {std::move(state)};
    }
    return results;
  }

  Results run_conditional(const Instruction& conditional, const Operands& operands) {
    std::map<size_t, Operands> by_branch;
    for (const auto& [device, values] : operands) {
      const size_t branch = chosen_branch(conditional, values[0].array());
      by_branch[branch][device] = {values[1 + branch]};
    }
    Results results;
    for (auto& [branch, arguments] : by_branch)
      results.merge(call(conditional.callees[branch], std::move(arguments)));
    return results;
  }

  const Module& module_;
  EvaluationContext& context_;
  Interpreter interpreter_;
  int depth_ = 0;
};

}  // namespace

std::vector<Literal> evaluate_in_lockstep(const Module& module, ComputationId computation,
                                          std::span<const std::vector<Literal>> arguments,
                                          EvaluationContext& context) {
  HLOD_DCHECK(std::ssize(arguments) == context.devices().count());
  Lockstep::Operands values;
  for (int64_t device = 0; device < std::ssize(arguments); ++device) {
    std::vector<Value>& of_device = values[device];
    for (const Literal& argument : arguments[device]) of_device.push_back(Value::borrow(argument));
  }
  const Shape& shape = module[module[computation].root].shape;
  std::vector<Literal> results;
  for (const auto& [device, value] :
       Lockstep(module, context).call(computation, std::move(values))) {
    results.push_back(value.to_literal(shape, context.budget()));
    context.budget().hold(value_bytes(results.back().shape()));
  }
  return results;
}

}  // namespace hlod::eval
