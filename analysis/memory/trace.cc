#include <algorithm>

#include "analysis/memory/tracer.h"
#include "ir/verify/contiguous_slice.h"
#include "support/error.h"

namespace hlod {
namespace {

// Sharing is looked for pair by pair, which is not worth it for an operation with more results.
constexpr size_t kMostResultsToShare = 16;

// Some backends reduce in place. One that cannot has put a copy next to it by the time that it
// schedules.
bool reduces_in_place(const Module& module, InstructionId id) {
  const auto is_copy = [&](InstructionId other) { return module[other].opcode == Opcode::kCopy; };
  const auto is_copied = [&](InstructionId value) {
    return std::ranges::any_of(module.uses(value), [&](Use use) { return is_copy(use.user); });
  };
  return module[id].opcode == Opcode::kAllReduce && module.header().is_scheduled &&
         std::ranges::none_of(module[id].operands, is_copy) && !is_copied(id) &&
         std::ranges::none_of(module.uses(id), [&](Use use) {
           return module[use.user].opcode == Opcode::kGetTupleElement && is_copied(use.user);
         });
}

}  // namespace

bool is_plain_copy(const Module& module, InstructionId id) {
  const Instruction& instruction = module[id];
  if (instruction.opcode == Opcode::kCopyStart) return module.operand(id, 0).shape.is_array();
  if (instruction.opcode != Opcode::kFusion) return instruction.opcode == Opcode::kCopy;
  const InstructionId root = module[instruction.callees[0]].root;
  return instruction.operands.size() == 1 && instruction.shape.is_array() &&
         module[root].opcode == Opcode::kCopy &&
         module.operand(root, 0).opcode == Opcode::kParameter;
}

Trace trace_module(const Analyses& analyses, const Schedule& schedule, TraceOptions options) {
  return Tracer(analyses, schedule, options).run();
}

void Tracer::trace(InstructionId id) {
  switch (module_[id].opcode) {
    case Opcode::kParameter:
      return;
    case Opcode::kConstant:
      return trace_constant(id);
    case Opcode::kCall:
      return trace_call(id);
    case Opcode::kWhile:
      return trace_loop(id);
    case Opcode::kConditional:
      return trace_conditional(id);
    default:
      if (!pass_on(id)) trace_operation(id);
  }
}

// For the instructions that only give another name to what exists, and take no time.
bool Tracer::pass_on(InstructionId id) {
  const Instruction& instruction = module_[id];
  if (!only_forwards(instruction)) return false;
  if (instruction.opcode == Opcode::kBitcast || instruction.opcode == Opcode::kSlice) {
    return pass_on_view(id);
  }
  held_[id] = new_references(instruction.shape);
  forward(id, held_[id]);
  return true;
}

bool Tracer::pass_on_view(InstructionId id) {
  const Instruction& instruction = module_[id];
  Reference view = reference(operand(id, 0), 0);
  if (!view.value || *view.shape != module_.operand(id, 0).shape) return false;
  if (instruction.opcode == Opcode::kSlice) {
    const std::optional<int64_t> offset = contiguous_slice_offset(*view.shape, instruction);
    if (!offset) return false;
    view.offset += *offset;
    view.view = id;
  } else if (!instruction.shape.is_array() ||
             instruction.shape.byte_size() != view.shape->byte_size()) {
    return false;
  }
  view.shape = &instruction.shape;
  held_[id] = new_references(instruction.shape);
  reference(held_[id], 0) = view;
  return true;
}

void Tracer::trace_constant(InstructionId id) {
  const auto [known, is_new] = constants_.try_emplace(id);
  if (is_new) {
    known->second = define_all(id, TracedValue::kConstant, kWritePhase);
    trace_.constants.push_back(known->second);
  }
  held_[id] = known->second;
}

void Tracer::forward(InstructionId id, Range result) {
  for_each_forwarded(module_, analyses_.call_graph(), id, [&](Position from, uint32_t node) {
    reference(result, node) = reference(held_.get(from.instruction), from.node);
  });
}

void Tracer::trace_operation(InstructionId id) {
  const Instruction& instruction = module_[id];
  add_step(TraceStep::kRun, id);
  const auto first_input = static_cast<uint32_t>(trace_.references.size());
  absl::InlinedVector<Range, 4> inputs;
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    inputs.push_back(duplicate(operand(id, i)));
  }
  const Range result = held_[id] = new_references(instruction.shape);
  trace_.steps.back().inputs = {first_input, result.begin};
  trace_.steps.back().outputs = result;

  if (instruction.opcode != Opcode::kBitcast && instruction.opcode != Opcode::kSlice) {
    forward(id, result);
  }
  const std::vector<InPlacePair> pairs = analyses_.in_place().pairs(id);
  update_in_place(id, pairs, inputs, result);
  absl::InlinedVector<uint32_t, 2> fresh_nodes;
  for (uint32_t node = 0; node < instruction.shape.node_count(); ++node) {
    Reference& output = reference(result, node);
    if (output.value || !output.shape->is_array()) continue;
    output = define({id, node}, *output.shape, TracedValue::kResult, kWritePhase);
    fresh_nodes.push_back(node);
  }

  for (const Reference& input : trace_.at(trace_.steps.back().inputs)) read(input, kReadPhase, id);
  const bool is_questioned = options_.questions_copies && is_plain_copy(module_, id);
  if (is_questioned && !fresh_nodes.empty()) {
    copy({CopySite::kWritten, id}, reference(inputs[0], 0), reference(result, fresh_nodes[0]), id);
  }
  if (reduces_in_place(module_, id)) {
    for (const Range input : inputs) reference(input, 0).is_consumed = true;
    return;
  }
  const bool may_share =
      !is_questioned && pairs.empty() && fresh_nodes.size() <= kMostResultsToShare;
  for (uint32_t i = 0; i < inputs.size(); ++i) {
    if (may_share && offer_buffer(id, i, reference(inputs[i], 0), fresh_nodes, result)) continue;
    for (const Reference& input : trace_.at(inputs[i])) {
      if (may_share || !input.is_consumed) read(input, kWritePhase, id);
    }
  }
}

// The result's buffer is first filled with a copy of the operand, which the operation then reads
// in place of the operand.
void Tracer::update_in_place(InstructionId id, std::span<const InPlacePair> pairs,
                             std::span<const Range> inputs, Range result) {
  for (const InPlacePair& pair : pairs) {
    const Reference from = reference(operand(id, pair.operand), pair.operand_node);
    Reference& output = reference(result, pair.output);
    if (!from.value || output.value || !output.shape->is_array()) continue;
    // A fusion may see the buffer through a bitcast; then only the bytes count.
    const bool reinterprets =
        module_[id].opcode == Opcode::kFusion || !equal_ignoring_layout(*from.shape, *output.shape);
    if (reinterprets && from.shape->byte_size() != output.shape->byte_size()) continue;
    output = define({id, pair.output}, *output.shape, TracedValue::kUpdated, kWritePhase);
    Reference before = define({id, pair.output}, reinterprets ? *from.shape : *output.shape,
                              TracedValue::kUpdated, kCopyPhase);
    copy({CopySite::kOperand, id, pair.operand, pair.operand_node}, from, before, id);
    trace_.must_alias.emplace_back(before.value, output.value);
    if (!reads_what_it_overwrites(module_, id, pair)) {
      before.is_consumed = true;
      reference(inputs[pair.operand], pair.operand_node) = before;
    }
  }
}

// Notes a result that may take the operand's buffer. Returns whether any may: only values of one
// size are ever put in one buffer, so results of other sizes do not count.
bool Tracer::offer_buffer(InstructionId id, uint32_t operand, Reference& input,
                          std::span<const uint32_t> fresh_nodes, Range result) {
  if (!input.value || input.view || *input.shape != module_.operand(id, operand).shape)
    return false;
  bool all_may = true;
  std::optional<Sharing::Nodes> reusing;
  for (const uint32_t node : fresh_nodes) {
    const ValueId output = reference(result, node).value;
    if (value(output).bytes != value(input.value).bytes) continue;
    if (!reusing) reusing = sharing_.reusing_outputs({module_[id].operands[operand]}, id);
    const bool may = std::ranges::binary_search(*reusing, node);
    if (may) trace_.reuses.emplace_back(output, input.value);
    input.is_consumed = input.is_consumed || may;
    all_may = all_may && may;
  }
  return input.is_consumed && all_may;
}

TraceStep& Tracer::add_step(TraceStep::Kind kind, InstructionId id) {
  TraceStep& step = trace_.steps.emplace_back(context_);
  step.kind = kind;
  step.instruction = id;
  step.copies.begin = step.copies.end = trace_.copies.size();
  return step;
}

Tracer::Range Tracer::new_references(const Shape& shape) {
  const auto begin = static_cast<uint32_t>(trace_.references.size());
  for (uint32_t node = 0; node < shape.node_count(); ++node) {
    trace_.references.push_back({.shape = &shape.subshape(node)});
  }
  return {begin, begin + shape.node_count()};
}

Tracer::Range Tracer::duplicate(Range range) {
  const auto begin = static_cast<uint32_t>(trace_.references.size());
  for (uint32_t i = range.begin; i < range.end; ++i) {
    trace_.references.push_back(trace_.references[i]);
  }
  return {begin, begin + (range.end - range.begin)};
}

Reference Tracer::define(Position position, const Shape& shape, TracedValue::Kind kind,
                         Phase phase) {
  const ValueId id{static_cast<uint32_t>(trace_.values.size())};
  trace_.values.push_back({.position = position,
                           .kind = kind,
                           .bytes = shape.byte_size(),
                           .begin = now(phase),
                           .end = now(phase),
                           .content = id,
                           .end_without_views = now(phase)});
  return {.value = id, .shape = &shape};
}

Tracer::Range Tracer::define_all(InstructionId id, TracedValue::Kind kind, Phase phase) {
  const Range range = new_references(module_[id].shape);
  for (uint32_t node = 0; node < range.end - range.begin; ++node) {
    Reference& part = reference(range, node);
    if (part.shape->is_array()) part = define({id, node}, *part.shape, kind, phase);
  }
  return range;
}

void Tracer::read(const Reference& reference, Phase phase, InstructionId reader) {
  if (!reference.value) return;
  TracedValue& read = value(reference.value);
  if (!reference.view) read.end_without_views = std::max(read.end_without_views, now(phase));
  if (now(phase) < read.end) return;
  read.end = now(phase);
  read.last_reader = reader;
  read.last_view = reference.view;
}

// The source lasts until the destination begins, so that the copies of one step can go in any
// order.
void Tracer::copy(CopySite site, Reference from, Reference to, InstructionId reader) {
  if (!from.value || !to.value) return;
  read(from, site.kind == CopySite::kWritten ? kWritePhase : kCopyPhase, reader);
  if (!from.view && *from.shape == *to.shape) value(to.value).content = content(from.value);
  trace_.copies.push_back({site, step(), from, to});
  trace_.steps.back().copies.end = trace_.copies.size();
}

void Tracer::copy_all(CopySite site, Range from, Range to) {
  require_fit(from, to, site.instruction);
  for (site.node = 0; site.node < to.end - to.begin; ++site.node) {
    copy(site, reference(from, site.node), reference(to, site.node), site.instruction);
  }
}

void Tracer::alias_all(Range a, Range b) {
  for (uint32_t node = 0; node < a.end - a.begin; ++node) {
    const ValueId first = reference(a, node).value, second = reference(b, node).value;
    if (first && second) trace_.must_alias.emplace_back(first, second);
  }
}

ValueId Tracer::content(ValueId id) {
  while (value(id).content != id) id = value(id).content = value(value(id).content).content;
  return id;
}

void Tracer::require_fit(Range a, Range b, InstructionId where) const {
  if (a.end - a.begin == b.end - b.begin) return;
  throw Error("the shapes around '" + module_[where].name + "' do not fit each other");
}

}  // namespace hlod
