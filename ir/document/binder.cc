#include "ir/document/binder.h"

#include "ir/core/attribute_views.h"
#include "ir/syntax/fixed_shape.h"
#include "ir/verify/shape_inference.h"
#include "ir/verify/shape_match.h"

namespace hlod {

namespace {

using verify::brief_text;

constexpr size_t kLookAhead = 8;

// Says whether there was one to keep.
bool keep(auto& list, auto id) {
  if (id) list.push_back(id);
  return static_cast<bool>(id);
}

void make_placeholder(Instruction& instruction) {
  instruction.opcode = Opcode::kPlaceholder;
  instruction.parameter_number = -1;
  instruction.literal = {};
}

}  // namespace

SegmentExtras& Binder::extras() { return segment_.make_extras(); }

void Binder::error(Span span, std::string code, std::string message) {
  extras().diagnostics.push_back(
      {.where = span, .code = std::move(code), .message = std::move(message)});
}

Binder::Bound Binder::bind(Statement& statement, Place& place) {
  const std::string_view name = segment_.slice(statement.name);
  const bool is_wide = statement.operation.operands.size() > 2 * kLookAhead;
  const InstructionId old = is_wide ? state_.module.find(place.computation, name) : InstructionId{};
  Bound bound = bind(statement.operation, statement.is_broken, place,
                     old ? state_.module[old].operands : std::span<const InstructionId>());
  bound.instruction.name = name_at(statement.name);
  return bound;
}

Binder::Bound Binder::bind(const Repeat& repeat, const LocalSpan* references, Place place) {
  Bound bound{.instruction = repeat.pattern->instruction,
              .first_missing_name = missing_name_count()};
  Instruction& instruction = bound.instruction;
  instruction.name = name_at(repeat.name.from(0));
  bool all_resolved = true;
  for (size_t i = 0; i < repeat.pattern->operand_count; ++i) {
    all_resolved &= keep(instruction.operands, look_up((references++)->from(0), place));
  }
  for (size_t i = 0; i < repeat.pattern->callee_count; ++i) {
    all_resolved &=
        keep(instruction.callees, look_up_callee((references++)->from(0), place.computation));
  }
  if (!all_resolved) make_placeholder(instruction);
  return bound;
}

Name Binder::name_at(Span span) const {
  return segment_.is_edited ? Name(segment_.slice(span)) : Name::borrowed(segment_.slice(span));
}

// Looking up an operand misses the cache three times in a row: in the table of names, at the
// instruction and at its name. When a wide tuple is edited, its old operands predict the last two.
void Binder::prefetch(const Operation& operation, std::span<const InstructionId> old_operands,
                      size_t at) {
  const Module& module = state_.module;
  if (at + kLookAhead >= operation.operands.size()) return;
  module.prefetch(segment_.slice(operation.operands[at + kLookAhead].name));
  if (at + 2 * kLookAhead >= old_operands.size()) return;
  module.prefetch(old_operands[at + 2 * kLookAhead]);
  const InstructionId soon = old_operands[at + kLookAhead];
  if (module.contains(soon)) __builtin_prefetch(module[soon].name.view().data());
}

Binder::Bound Binder::bind(Operation& operation, bool is_broken, Place& place,
                           std::span<const InstructionId> old_operands) {
  Bound bound{.first_missing_name = missing_name_count()};
  Instruction& instruction = operation.instruction;
  bool all_resolved = !is_broken;
  for (size_t i = 0; i < operation.operands.size(); ++i) {
    prefetch(operation, old_operands, i);
    all_resolved &=
        keep(instruction.operands, bind_operand(operation.operands[i], is_broken, place));
  }
  for (CalleeSyntax& callee : operation.callees) {
    all_resolved &= keep(instruction.callees, bind_callee(callee, place.computation));
  }
  for (const Span name : operation.control_predecessors) {
    all_resolved &= keep(bound.control_predecessors, look_up(name, place));
  }
  if (!all_resolved || !complete(operation, place.computation)) make_placeholder(instruction);
  bound.instruction = std::move(instruction);
  return bound;
}

InstructionId Binder::bind_operand(OperandSyntax& operand, bool is_broken, Place& place) {
  if (!operand.nested.empty()) {
    Operation& nested = operand.nested.front();
    return emit_inner(bind(nested, is_broken, place), place, nested.opcode_span);
  }
  if (operand.name.begin == operand.name.end) return {};  // The text broke off here.
  InstructionId id = look_up(operand.name, place);
  for (const int64_t index : operand.tuple_index) {
    if (id) id = emit_tuple_element(id, index, operand.name, place);
  }
  if (!id || !operand.shape) return id;
  segment_.reads_shapes = true;
  const Shape& defined = state_.module[id].shape;
  if (!defined.is_unknown() && !equal_ignoring_layout(*operand.shape, defined)) {
    error(operand.name, "operand-shape",
          "this operand is written as " + brief_text(*operand.shape) + ", but is defined as " +
              brief_text(defined));
  }
  return id;
}

// Each `%tuple#index` is a get-tuple-element of its own, so that no statement depends on another's.
InstructionId Binder::emit_tuple_element(InstructionId tuple, int64_t index, Span name,
                                         Place& place) {
  segment_.reads_shapes = true;
  const Shape& shape = state_.module[tuple].shape;
  Instruction element{.opcode = Opcode::kGetTupleElement, .operands = {tuple}};
  element.attributes.set({Attr::kIndex, std::to_string(index), {index}});
  if (index >= 0 && index < shape.tuple_size()) {
    element.shape = shape.element(index);
  } else if (!shape.is_unknown()) {
    error(name, "operand-shape", brief_text(shape) + " has no element " + std::to_string(index));
  }
  if (element.shape.is_unknown()) make_placeholder(element);
  return emit_inner({std::move(element), {}, missing_name_count()}, place, name);
}

InstructionId Binder::look_up(Span name, Place place) {
  const Module& module = state_.module;
  const InstructionId id = module.find(place.computation, segment_.slice(name));
  if (id && place.after && module.order(id) <= module.order(place.after)) return id;
  miss(name, place.computation);
  return {};
}

ComputationId Binder::look_up_callee(Span name, ComputationId caller) {
  const Module& module = state_.module;
  const ComputationId id = module.find_computation(segment_.slice(name));
  if (id && module.order(id) < module.order(caller)) return id;
  miss(name, {});
  return {};
}

ComputationId Binder::bind_callee(CalleeSyntax& callee, ComputationId caller) {
  if (callee.body.empty()) return look_up_callee(callee.name, caller);
  Module& module = state_.module;
  Place place{add_implicit("_", caller)};
  InstructionId root;
  for (Statement& statement : callee.body) {
    if (module.find(place.computation, segment_.slice(statement.name))) {
      error(statement.name, "duplicate-name", "this name is already defined between these braces");
    }
    const InstructionId id = emit_inner(bind(statement, place), place, statement.name);
    if (statement.keyword.begin != statement.keyword.end) root = id;
  }
  module.set_root(place.computation, root ? root : place.after);
  return place.computation;
}

void Binder::miss(Span name, ComputationId scope) {
  extras().missing_names.push_back({name, scope});
  state_.waiting.emplace(scope, segment_.slice(name), id_);
}

// They stand just ahead of their caller in the order of the text, whichever was edited last.
ComputationId Binder::add_implicit(std::string name, ComputationId caller) {
  Module& module = state_.module;
  const size_t here = state_.offset_of(id_);
  const auto comes_later = [&](ComputationId other) {
    if (!other || !module[other].is_implicit) return false;
    const SegmentId maker = state_.computations.get(other).open;
    return !maker || state_.offset_of(maker) > here;
  };
  ComputationId before = caller;
  while (comes_later(module.previous(before))) before = module.previous(before);
  const ComputationId id =
      module.add(Computation{.name = std::move(name), .is_implicit = true}, before);
  state_.computations[id] = {.open = id_};
  extras().inner_computations.push_back(id);
  return id;
}

InstructionId Binder::emit(Bound&& bound, Place& place, InstructionId reused) {
  Module& module = state_.module;
  InstructionId id = reused;
  if (reused) {
    module.update(id, std::move(bound.instruction));
  } else {
    id = module.add(place.computation, std::move(bound.instruction),
                    place.after ? module.next(place.after) : module.first(place.computation));
  }
  if (reused || !bound.control_predecessors.empty()) {
    module.set_control_predecessors(id, std::move(bound.control_predecessors));
  }
  state_.segment_of[id] = id_;
  if (segment_.extras()) {
    for (MissingName& missing :
         std::span(extras().missing_names).subspan(bound.first_missing_name)) {
      if (!missing.user) missing.user = id;
    }
  }
  return place.after = id;
}

InstructionId Binder::emit_inner(Bound bound, Place& place, Span span) {
  const InstructionId id = emit(std::move(bound), place);
  extras().inner_instructions.emplace_back(id, span);
  return id;
}

// Supplies what the text leaves implicit. False if that cannot be done.
bool Binder::complete(Operation& operation, ComputationId scope) {
  Instruction& instruction = operation.instruction;
  if (operation.wrapped_opcode && instruction.opcode == Opcode::kAsyncStart) {
    if (instruction.shape.tuple_size() < 2) {
      error(operation.opcode_span, "async-shape",
            "an asynchronous start must have the shape ((operands...), result, context...)");
      return false;
    }
    wrap_async(operation, scope);
  }
  if (!instruction.shape.is_unknown()) {
    apply_fixed_shape(operation);
    return true;
  }

  const Module& module = state_.module;
  segment_.reads_shapes = true;
  state_.infers_from_callees = state_.infers_from_callees || !instruction.callees.empty();
  for (const InstructionId operand : instruction.operands) {
    if (module[operand].shape.is_unknown()) return false;  // Already reported.
  }
  for (const ComputationId callee : instruction.callees) {
    if (!module[callee].root || module[module[callee].root].shape.is_unknown()) return false;
  }
  try {
    const std::optional<Shape> shape = infer_shape(module, instruction);
    if (!shape) throw Error("it does not follow from the operands");
    instruction.shape = *shape;
    return true;
  } catch (const Error& why) {
    error(operation.opcode_span, "missing-shape",
          std::string("the shape is left out, and cannot be inferred: ") + why.what());
    return false;
  }
}

void Binder::apply_fixed_shape(Operation& operation) {
  Instruction& instruction = operation.instruction;
  if (!may_have_fixed_shape(instruction.opcode)) return;
  segment_.reads_shapes = true;
  std::optional<Shape> fixed;
  try {
    fixed = fixed_shape(state_.module, instruction);
  } catch (const Error& past_limit) {
    error(operation.opcode_span, "missing-shape", past_limit.what());
  }
  if (!fixed) return;
  if (!equal_ignoring_layout(*fixed, instruction.shape)) {
    extras().diagnostics.push_back({.where = operation.shape_span,
                                    .severity = Severity::kWarning,
                                    .code = "ignored-shape",
                                    .message = "this shape is ignored: here " +
                                               std::string(name_of(instruction.opcode)) +
                                               " always gives " + brief_text(*fixed),
                                    .fix = fixed->text()});
  }
  instruction.shape = *fixed;
}

// The shapes of a wrapped operation's operands. A start may leave some of those, and the result, to
// later steps: they then come from the callee, or stay unknown.
std::vector<Shape> Binder::bind_late(Instruction& wrapped, const Instruction& start) {
  const Module& module = state_.module;
  std::vector<Shape> shapes;
  for (const InstructionId operand : start.operands) shapes.push_back(module[operand].shape);
  if (wrapped.opcode == Opcode::kCall || wrapped.opcode == Opcode::kFusion) {
    state_.infers_from_callees = true;
    const std::span<const InstructionId> parameters = module.parameters(wrapped.callees[0]);
    while (shapes.size() < parameters.size())
      shapes.push_back(module[parameters[shapes.size()]].shape);
    const InstructionId root = module[wrapped.callees[0]].root;
    if (root && wrapped.shape.is_tuple() &&
        !equal_ignoring_layout(wrapped.shape, module[root].shape)) {
      wrapped.shape = module[root].shape;
    }
  } else if (const int arity = info(wrapped.opcode).arity; arity != OpcodeInfo::kVariadic) {
    shapes.resize(arity);
    if (wrapped.shape.is_tuple() && wrapped.shape.tuple_size() == 0) wrapped.shape = {};
  }
  return shapes;
}

// `sort-start(x), dimensions={0}` is short for an async-start that calls a computation of one sort.
void Binder::wrap_async(Operation& operation, ComputationId scope) {
  Module& module = state_.module;
  Instruction& start = operation.instruction;
  Place place{add_implicit("async_wrapped", scope)};
  Instruction wrapped{.opcode = operation.wrapped_opcode.value_or(Opcode::kPlaceholder),
                      .shape = start.shape.element(1),
                      .callees = std::exchange(start.callees, {place.computation})};
  for (const Attribute& attribute : std::exchange(start.attributes, {})) {
    const std::string_view text = attribute.text();
    const Attr key = attribute.key() != Attr::kUnknown
                         ? attribute.key()
                         : attribute_named(text.substr(0, text.find('='))).value_or(Attr::kUnknown);
    (info(wrapped.opcode).has_attribute(key) ? wrapped : start).attributes.set(attribute);
  }
  const auto emit_here = [&](const Instruction& instruction) {
    return emit_inner({instruction, {}, missing_name_count()}, place, operation.opcode_span);
  };
  Instruction parameter{.name = Name("async_param"), .opcode = Opcode::kParameter};
  for (const Shape& shape : bind_late(wrapped, start)) {
    parameter.parameter_number = static_cast<int32_t>(wrapped.operands.size());
    parameter.shape = shape;
    wrapped.operands.push_back(emit_here(parameter));
  }
  segment_.reads_shapes = true;

  Computation computation = module[place.computation];
  computation.root = emit_here(wrapped);
  computation.execution_thread = string_of(start.attributes, Attr::kAsyncExecutionThread);
  if (computation.execution_thread == "main") computation.execution_thread.clear();
  module.update(place.computation, std::move(computation));
}

}  // namespace hlod
