#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "analysis/memory/tracer.h"
#include "analysis/memory/trip_count.h"
#include "ir/core/limits.h"
#include "support/error.h"

namespace hlod {
namespace {

// How far calls may expand beyond the module's own size, in instructions and parts of tuples.
constexpr size_t kMostExpansion = size_t{1} << 23;

}  // namespace

Trace Tracer::run() {
  const ComputationId entry = module_.entry();
  // Room that is never touched costs nothing, and growing costs a copy.
  const size_t expected = module_.instruction_count() + module_.instruction_count() / 4;
  trace_.steps.reserve(expected);
  trace_.values.reserve(expected);
  trace_.finishes.reserve(expected);
  trace_.reuses.reserve(expected);
  trace_.references.reserve(3 * expected);
  held_.reserve(module_.instruction_capacity());
  add_step(TraceStep::kPass, module_.first(entry));
  return_results(trace_body(entry, receive_arguments()));
  for (TracedValue& traced : trace_.values) {
    traced.content = content(traced.content);
    if (traced.kind == TracedValue::kConstant || traced.kind == TracedValue::kParameter) {
      traced.begin = 0;
    } else if (traced.kind != TracedValue::kOutput) {
      continue;
    }
    traced.end = traced.end_without_views = now(kWritePhase);
  }
  return std::move(trace_);
}

// A donated parameter may be overwritten, so the program works on a copy, if need be.
std::vector<Tracer::Range> Tracer::receive_arguments() {
  const auto parameters = module_.parameters(module_.entry());
  std::vector<Range> arguments;
  trace_.arguments.begin = trace_.references.size();
  for (const InstructionId id : parameters) {
    arguments.push_back(held_[id] = define_all(id, TracedValue::kParameter, kCopyPhase));
  }
  trace_.arguments.end = trace_.references.size();
  for (Range& argument : arguments) argument = duplicate(argument);

  const auto donate = [&](int64_t number, const ShapeIndex& index) {
    if (static_cast<size_t>(number) >= parameters.size()) return;
    const InstructionId id = parameters[number];
    const std::optional<uint32_t> node = module_[id].shape.node_at(index);
    const Reference given = node ? reference(held_[id], *node) : Reference{};
    if (!given.value || value(given.value).kind == TracedValue::kDonated) return;
    value(given.value).kind = TracedValue::kDonated;
    const Reference own = define({id, *node}, *given.shape, TracedValue::kResult, kCopyPhase);
    copy({CopySite::kParameter, id, 0, *node}, given, own, id);
    reference(arguments[number], *node) = own;
  };
  const ModuleHeader& header = module_.header();
  for (const OutputAlias& alias : header.input_output_aliases) {
    donate(alias.operand, alias.operand_index);
  }
  for (const BufferDonor& donor : header.buffer_donors) donate(donor.parameter, donor.index);
  return arguments;
}

// The module's own, and one for each donor that finds a free output of its size.
std::vector<OutputAlias> Tracer::output_aliases() {
  std::vector<OutputAlias> aliases = module_.header().input_output_aliases;
  if (module_.header().buffer_donors.empty()) return aliases;
  const Shape& result = module_[module_[module_.entry()].root].shape;
  std::set<ShapeIndex> taken;
  for (const OutputAlias& alias : aliases) taken.insert(alias.output_index);
  std::multimap<int64_t, ShapeIndex> free_outputs;
  for (uint32_t node = 0; node < result.node_count(); ++node) {
    if (!result.subshape(node).is_array() || taken.contains(result.index_of(node))) continue;
    free_outputs.emplace(result.subshape(node).byte_size(), result.index_of(node));
  }
  for (const BufferDonor& donor : module_.header().buffer_donors) {
    const InstructionId id = module_.parameter(module_.entry(), donor.parameter);
    const std::optional<uint32_t> node = id ? module_[id].shape.node_at(donor.index) : std::nullopt;
    if (!node) continue;
    const int64_t bytes = module_[id].shape.subshape(*node).byte_size();
    const auto output = free_outputs.lower_bound(bytes);
    if (output == free_outputs.end() || output->first != bytes) {
      trace_.unmatched_donors.push_back({id, *node});
      continue;
    }
    aliases.push_back({output->second, donor.parameter, donor.index});
    free_outputs.erase(output);
  }
  return aliases;
}

void Tracer::return_results(Range root) {
  const InstructionId id = module_[module_.entry()].root;
  add_step(TraceStep::kPass, id);
  trace_.results = define_all(id, TracedValue::kOutput, kCopyPhase);
  copy_all({CopySite::kRoot, id}, root, trace_.results);

  const auto parameters = module_.parameters(module_.entry());
  std::vector<uint32_t> starts{trace_.arguments.begin};
  for (const InstructionId p : parameters) {
    starts.push_back(starts.back() + module_[p].shape.node_count());
  }
  for (const OutputAlias& alias : output_aliases()) {
    if (static_cast<size_t>(alias.operand) >= parameters.size()) continue;
    const auto input = module_[parameters[alias.operand]].shape.node_at(alias.operand_index);
    const auto output = module_[id].shape.node_at(alias.output_index);
    if (!input || !output) continue;
    const ValueId given = trace_.references[starts[alias.operand] + *input].value;
    const ValueId returned = reference(trace_.results, *output).value;
    if (given && returned) trace_.must_alias.emplace_back(given, returned);
  }
}

Tracer::Range Tracer::trace_body(ComputationId computation, std::span<const Range> arguments) {
  const InstructionId root = module_[computation].root;
  const auto parameters = module_.parameters(computation);
  if (!root || parameters.size() != arguments.size()) {
    throw Error("'" + module_[computation].name + "' does not fit its caller");
  }
  if (call_depth_++ > limits::kCallDepth) {
    throw Error("calls nest more than " + std::to_string(limits::kCallDepth) + " deep");
  }
  if (trace_.finishes.size() + trace_.references.size() >
      kMostExpansion + 16 * module_.instruction_count()) {
    throw Error("expanding this module's calls and loops gives too large a program to plan");
  }
  for (size_t i = 0; i < parameters.size(); ++i) {
    require_fit(arguments[i], {0, module_[parameters[i]].shape.node_count()}, parameters[i]);
    held_[parameters[i]] = arguments[i];
  }
  for (const InstructionId id : schedule_.get(computation)) {
    trace(id);
    trace_.finishes.push_back({id, step(), held_.get(id)});
  }
  --call_depth_;
  return held_[root];
}

void Tracer::trace_call(InstructionId id) {
  std::vector<Range> arguments;
  for (size_t i = 0; i < module_[id].operands.size(); ++i) arguments.push_back(operand(id, i));
  const Range result = trace_body(module_[id].callees[0], arguments);
  require_fit(result, {0, module_[id].shape.node_count()}, id);
  held_[id] = result;
}

// The state's buffer holds four values in turn: the initial one, the one that the condition sees,
// the next one and the final one. The body works on a copy, and its result is copied back.
void Tracer::trace_loop(InstructionId id) {
  const Instruction& loop = module_[id];
  const InstructionId body_parameter = module_.parameter(loop.while_body(), 0);
  if (!body_parameter) throw Error("the body of '" + loop.name + "' takes no state");
  add_step(TraceStep::kPass, id);
  const Range initial = define_all(id, TracedValue::kLoopState, kCopyPhase);
  copy_all({CopySite::kOperand, id}, operand(id, 0), initial);
  const Range current = define_all(id, TracedValue::kLoopState, kWritePhase);

  const TraceStep outside = context_;
  std::optional<int64_t> trips = trip_count(module_, id);
  if (!trips) trips = options_.assumed_trips;
  const auto repeat = [&](double times) {
    context_.executions = std::min(outside.executions * times, 1e18);
  };
  ++context_.loop_depth;
  if (!trips && !context_.unknown_loop) context_.unknown_loop = id;
  if (trips) repeat(static_cast<double>(*trips) + 1);
  const uint32_t head = step() + 1;
  const Range predicate = trace_body(loop.while_condition(), {&current, 1});
  if (trips) repeat(static_cast<double>(*trips));
  add_step(TraceStep::kTest, id).inputs = predicate;
  const uint32_t test = step();
  read(reference(predicate, 0), kReadPhase, id);
  const Range own = define_all(body_parameter, TracedValue::kResult, kCopyPhase);
  copy_all({CopySite::kParameter, body_parameter}, current, own);
  const Range result = trace_body(loop.while_body(), {&own, 1});
  add_step(TraceStep::kJump, id).target = head;
  const Range next = define_all(id, TracedValue::kLoopState, kCopyPhase);
  copy_all({CopySite::kRoot, module_[loop.while_body()].root}, result, next);
  context_ = outside;

  add_step(TraceStep::kPass, id);
  trace_.steps[test].target = step();
  const Range last = held_[id] = define_all(id, TracedValue::kLoopState, kCopyPhase);
  for (const Range other : {current, next, last}) alias_all(initial, other);
  for (uint32_t node = 0; node < loop.shape.node_count(); ++node) {
    const ValueId seen = reference(current, node).value;
    if (!seen || content(reference(next, node).value) != seen) continue;
    // The body passes it on unchanged, so it is the initial value throughout.
    value(seen).content = content(reference(initial, node).value);
    value(reference(last, node).value).content = content(seen);
    read(reference(current, node), kCopyPhase, id);
  }
}

// A branch gets values of its own for what it is passed, so that an operand is dead during a
// branch that does not read it, wherever that branch stands.
void Tracer::trace_conditional(InstructionId id) {
  const auto& branches = module_[id].callees;
  if (module_[id].operands.size() != branches.size() + 1) {
    throw Error("'" + module_[id].name + "' needs an operand for each branch");
  }
  TraceStep& select = add_step(TraceStep::kSelect, id);
  select.inputs = operand(id, 0);
  const uint32_t starts = select.target = trace_.branch_starts.size();
  trace_.branch_starts.resize(starts + branches.size());
  for (size_t i = 0; i <= branches.size(); ++i) {
    for (const Reference& input : trace_.at(operand(id, i))) read(input, kWritePhase, id);
  }

  // By name, so that the order of the branches does not decide which of them gets a copy.
  std::vector<size_t> by_name(branches.size());
  std::iota(by_name.begin(), by_name.end(), 0);
  std::ranges::stable_sort(
      by_name, {}, [&](size_t i) -> const std::string& { return module_[branches[i]].name; });
  std::vector<std::pair<uint32_t, Range>> ends;
  for (const size_t i : by_name) {
    add_step(TraceStep::kPass, id);
    trace_.branch_starts[starts + i] = step();
    const Range argument = duplicate(operand(id, i + 1));
    for (uint32_t node = 0; node < argument.end - argument.begin; ++node) {
      ValueId& passed = reference(argument, node).value;
      if (!passed) continue;
      TracedValue own = value(passed);
      own.kind = TracedValue::kResult;
      own.begin = own.end = own.end_without_views = now(kCopyPhase);
      trace_.must_alias.emplace_back(passed, ValueId{static_cast<uint32_t>(trace_.values.size())});
      trace_.values.push_back(own);
      passed = trace_.must_alias.back().second;
    }
    const Range result = trace_body(branches[i], {&argument, 1});
    add_step(TraceStep::kJump, id);
    ends.emplace_back(step(), define_all(id, TracedValue::kBranchResult, kCopyPhase));
    copy_all({CopySite::kRoot, module_[branches[i]].root}, result, ends.back().second);
  }

  add_step(TraceStep::kPass, id);
  const Range merged = held_[id] = define_all(id, TracedValue::kBranchResult, kCopyPhase);
  for (const auto& [end, result] : ends) {
    trace_.steps[end].target = step();
    alias_all(merged, result);
  }
  for (uint32_t node = 0; node < merged.end - merged.begin; ++node) {
    if (!reference(merged, node).value) continue;
    const ValueId first = content(reference(ends[0].second, node).value);
    if (std::ranges::all_of(ends, [&](const auto& end) {
          return content(reference(end.second, node).value) == first;
        })) {
      value(reference(merged, node).value).content = first;
    }
  }
}

}  // namespace hlod
