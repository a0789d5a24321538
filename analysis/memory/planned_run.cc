#include "analysis/memory/planned_run.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "ir/eval/indexing.h"
#include "ir/eval/interpreter.h"

namespace hlod {
namespace {

constexpr std::byte kPoison{0xA5};

// The plan's allocations, read and written as the references' layouts say.
class Memory {
 public:
  Memory(const ExecutablePlan& plan, Budget& budget) : plan_(plan) {
    for (const Allocation& allocation : plan.plan.allocations) {
      budget.hold(static_cast<double>(allocation.bytes));
    }
    for (const Allocation& allocation : plan.plan.allocations) {
      allocations_.emplace_back(allocation.bytes, kPoison);
    }
  }

  Literal load(const Reference& at) {
    const Ints order = eval::major_to_minor(*at.shape);
    Literal physical(Shape::array(at.shape->type(), eval::pick(at.shape->dimensions(), order)));
    std::ranges::copy(bytes(at), physical.bytes().begin());
    return eval::transposed(physical, eval::inverse_permutation(order));
  }

  void store(const Reference& at, const Literal& array) {
    if (!equal_ignoring_layout(array.shape(), *at.shape)) {
      throw Error("a plan has no place for " + array.shape().text_without_layout() + " in " +
                  at.shape->text_without_layout());
    }
    if (is_read_only(plan_.buffer_of_value[at.value.index])) return;
    std::ranges::copy(eval::transposed(array, eval::major_to_minor(*at.shape)).bytes(),
                      bytes(at).begin());
  }

  // A value from the references of its nodes, which it takes off the front.
  Literal load(std::span<const Reference>& nodes) {
    const Reference& node = nodes.front();
    nodes = nodes.subspan(1);
    if (node.value) return load(node);
    if (!node.shape->is_tuple()) return Literal(*node.shape);
    std::vector<Literal> elements;
    while (std::ssize(elements) < node.shape->tuple_size()) elements.push_back(load(nodes));
    return Literal::tuple(std::move(elements));
  }

  void store(std::span<const Reference>& nodes, const Literal& value, auto is_wanted) {
    const Reference& node = nodes.front();
    nodes = nodes.subspan(1);
    if (node.value && is_wanted(node)) store(node, value);
    if (std::ssize(value.elements()) != node.shape->tuple_size()) {
      throw Error("a value does not have its declared shape");
    }
    for (const Literal& element : value.elements()) store(nodes, element, is_wanted);
  }

  void poison(uint32_t buffer) {
    if (is_read_only(buffer)) return;
    const PlannedBuffer& dead = plan_.plan.buffers[buffer];
    std::ranges::fill(bytes(dead, 0, dead.bytes), kPoison);
  }

  // From now on, what is written to a constant's allocation is lost.
  void protect_constants() { are_constants_protected_ = true; }

 private:
  bool is_read_only(uint32_t buffer) const {
    return are_constants_protected_ &&
           plan_.plan.allocations[plan_.plan.buffers[buffer].allocation].is_constant;
  }

  std::span<std::byte> bytes(const PlannedBuffer& buffer, int64_t offset, int64_t size) {
    std::vector<std::byte>& allocation = allocations_[buffer.allocation];
    if (offset + size > buffer.bytes || buffer.offset + buffer.bytes > std::ssize(allocation)) {
      throw Error("a planned run cannot hold packed elements, or a buffer that does not fit");
    }
    return std::span(allocation).subspan(buffer.offset + offset, size);
  }

  std::span<std::byte> bytes(const Reference& at) {
    return bytes(plan_.plan.buffers[plan_.buffer_of_value[at.value.index]], at.offset,
                 at.shape->element_count() * byte_width(at.shape->type()));
  }

  const ExecutablePlan& plan_;
  std::vector<std::vector<std::byte>> allocations_;
  bool are_constants_protected_ = false;
};

class Runner {
 public:
  Runner(const Module& module, const ExecutablePlan& plan, EvaluationContext& context)
      : module_(module),
        plan_(plan),
        trace_(plan.trace),
        context_(context),
        memory_(plan, context.budget()),
        dying_(trace_.steps.size()) {
    for (uint32_t i = 0; i < plan.plan.buffers.size(); ++i) {
      const auto& lifetimes = plan.plan.buffers[i].lifetimes;
      for (size_t n = 0; n < lifetimes.size(); ++n) {
        const bool continues =
            n + 1 < lifetimes.size() && lifetimes[n + 1].begin == lifetimes[n].end + 1;
        if (!continues) dying_[lifetimes[n].end].push_back(i);
      }
    }
  }

  Literal run(std::span<const Literal> arguments) {
    std::span<const Reference> parameters = trace_.at(trace_.arguments);
    for (const Literal& argument : arguments) {
      memory_.store(parameters, argument, [](const Reference&) { return true; });
    }
    for (const TraceStep::Range constant : trace_.constants) store_constant(trace_.at(constant));
    memory_.protect_constants();
    for (uint32_t step = 0; step < trace_.steps.size();) step = execute(step);
    std::span<const Reference> results = trace_.at(trace_.results);
    return memory_.load(results);
  }

 private:
  void store_constant(std::span<const Reference> nodes) {
    const auto array = std::ranges::find_if(nodes, [](const Reference& n) { return !!n.value; });
    if (array == nodes.end()) return;
    const InstructionId id = trace_[array->value].position.instruction;
    memory_.store(nodes, evaluate_instruction(module_, id, {}, context_),
                  [](const Reference&) { return true; });
  }

  // Returns the next step.
  uint32_t execute(uint32_t number) {
    const TraceStep& step = trace_.steps[number];
    context_.budget().spend(100);
    const auto input = [&] { return memory_.load(trace_.at(step.inputs).front()); };
    if (step.kind == TraceStep::kTest && input().integer(0) == 0) return step.target;
    if (step.kind == TraceStep::kSelect) {
      const size_t branch = eval::chosen_branch(module_[step.instruction], input());
      return trace_.branch_starts[step.target + branch];
    }
    for (uint32_t i = step.copies.begin; i < step.copies.end; ++i) {
      const TracedCopy& copy = trace_.copies[i];
      if (buffer_of(copy.from) == buffer_of(copy.to)) continue;
      context_.budget().spend(static_cast<double>(copy.to.shape->element_count()));
      memory_.store(copy.to, memory_.load(copy.from));
    }
    if (step.kind == TraceStep::kJump) return step.target;
    if (step.kind == TraceStep::kRun) operate(number);
    return number + 1;
  }

  // A real kernel writes its results while it reads its operands. So an operand that it does not
  // consume first is read only after the results' buffers have been poisoned.
  void operate(uint32_t number) {
    const TraceStep& step = trace_.steps[number];
    const auto is_written = [&](const Reference& node) {
      return node.value && trace_[node.value].begin == time_of(number, kWritePhase) &&
             trace_[node.value].position.instruction == step.instruction;
    };
    std::vector<Literal> operands = load_operands(step, {}, true);
    for (const Reference& output : trace_.at(step.outputs)) {
      if (is_written(output)) memory_.poison(buffer_of(output));
    }
    operands = load_operands(step, std::move(operands), false);
    std::vector<const Literal*> pointers;
    for (const Literal& operand : operands) pointers.push_back(&operand);
    std::span<const Reference> outputs = trace_.at(step.outputs);
    memory_.store(outputs, evaluate_instruction(module_, step.instruction, pointers, context_),
                  is_written);
    for (const uint32_t buffer : dying_[number]) memory_.poison(buffer);
  }

  std::vector<Literal> load_operands(const TraceStep& step, std::vector<Literal> operands,
                                     bool consumed) {
    std::span<const Reference> rest = trace_.at(step.inputs);
    for (size_t i = 0; !rest.empty(); ++i) {
      std::span<const Reference> nodes = rest.first(rest.front().shape->node_count());
      rest = rest.subspan(nodes.size());
      operands.resize(std::max(operands.size(), i + 1));
      if (std::ranges::any_of(nodes, &Reference::is_consumed) == consumed) {
        operands[i] = memory_.load(nodes);
      }
    }
    return operands;
  }

  uint32_t buffer_of(const Reference& at) const { return plan_.buffer_of_value[at.value.index]; }

  const Module& module_;
  const ExecutablePlan& plan_;
  const Trace& trace_;
  EvaluationContext& context_;
  Memory memory_;
  std::vector<std::vector<uint32_t>> dying_;  // By step.
};

}  // namespace

ExecutablePlan plan_as_written(const Analyses& analyses) {
  ExecutablePlan result{trace_module(analyses, default_schedule(analyses))};
  const Trace& trace = result.trace;
  std::vector<uint32_t>& buffers = result.buffer_of_value;
  buffers.resize(trace.values.size());
  std::iota(buffers.begin(), buffers.end(), 0);
  const auto find = [&](uint32_t value) {
    while (buffers[value] != value) value = buffers[value] = buffers[buffers[value]];
    return value;
  };
  const auto join = [&](ValueId a, ValueId b) {
    const uint32_t root = find(a.index);
    buffers[root] = find(b.index);
  };
  for (const auto& [a, b] : trace.must_alias) join(a, b);
  for (const TracedCopy& copy : trace.copies) {
    if (!copy.from.view) join(copy.from.value, copy.to.value);
  }

  MemoryPlan& plan = result.plan;
  plan.allocations.resize(buffers.size());
  plan.buffers.resize(buffers.size());
  for (uint32_t value = 0; value < buffers.size(); ++value) {
    const uint32_t buffer = buffers[value] = find(value);
    const TracedValue& traced = trace.values[value];
    Allocation& allocation = plan.allocations[buffer];
    allocation.bytes = std::max(allocation.bytes, traced.bytes);
    allocation.is_constant |=
        traced.kind == TracedValue::kConstant || traced.kind == TracedValue::kParameter;
    plan.buffers[buffer] = {.allocation = buffer, .bytes = allocation.bytes};
  }
  return result;
}

Literal run_planned(const Module& module, const ExecutablePlan& plan,
                    std::span<const Literal> arguments, EvaluationContext& context) {
  return Runner(module, plan, context).run(arguments);
}

}  // namespace hlod
