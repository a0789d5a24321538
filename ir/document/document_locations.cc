// From the module to places in the text, and back.

#include <algorithm>

#include "ir/document/document_state.h"

namespace hlod {
namespace {

using State = Document::State;

LocatedStatement parse_entry(const State& state, SegmentId id, const Entry& entry) {
  const std::string_view rest = state[id].text().substr(entry.span.begin);
  std::vector<Diagnostic> known_already;
  LocatedStatement located{.instruction = entry.instruction(), .computation = entry.computation()};
  StatementParser(rest, state.offset_of(id) + entry.span.begin, state.caches, known_already)
      .next(located.syntax);
  if (located.instruction) located.computation = state.module.parent(located.instruction);
  return located;
}

// Where to point for an instruction that has no statement, within its segment.
std::optional<Span> inner_span(const State& state, InstructionId id) {
  const SegmentId segment = state.segment_of.get(id);
  if (!segment || !state[segment].extras()) return std::nullopt;
  for (const auto& [inner, span] : state[segment].extras()->inner_instructions) {
    if (inner == id) return span;
  }
  return std::nullopt;
}

std::optional<Span> part_span(const Operation& operation, const Anchor& anchor) {
  if (anchor.part == Anchor::kShape && operation.shape_span.begin != operation.shape_span.end) {
    return operation.shape_span;
  }
  if (anchor.part == Anchor::kOperand && anchor.operand < operation.operands.size()) {
    const OperandSyntax& operand = operation.operands[anchor.operand];
    if (operand.nested.empty()) return operand.name;
  }
  if (anchor.part == Anchor::kAttribute) {
    for (const AttributeSyntax& attribute : operation.attributes) {
      if (attribute.key == anchor.attribute) return attribute.value_span;
    }
  }
  return anchor.part == Anchor::kOpcode ? std::optional(operation.opcode_span) : std::nullopt;
}

Span header_span(const State& state) {
  for (const SegmentId id : state.with_preamble) {
    for (const Entry& entry : state[id].entries()) {
      if (entry.kind != Statement::kModuleHeader) continue;
      const size_t begin = state.offset_of(id) + entry.span.begin;
      return {begin, begin + std::string_view("HloModule").size()};
    }
  }
  return {};
}

struct Located {
  Span span;
  bool is_exact = false;  // Else the text does not spell that part out, and this is near it.
};

Located locate_anchor(const Document& document, const Anchor& anchor) {
  const State& state = document.state();
  InstructionId id = anchor.instruction;
  if (!id && !anchor.computation) return {header_span(state)};
  if (!id) {
    if (const std::optional<Entry> open = state.entry_of(anchor.computation, Statement::kOpen)) {
      const SegmentId segment = state.computations.get(anchor.computation).open;
      return {open->name.from(state.offset_of(segment)), true};
    }
    id = state.module[anchor.computation].root;
  }
  const SegmentId segment = state.segment_of.get(id);
  if (!segment) return {};
  const size_t base = state.offset_of(segment);
  const std::optional<Entry> entry = state.entry_of(id);
  if (!entry) return {LocalSpan(inner_span(state, id).value_or(Span{})).from(base)};
  if (anchor.part == Anchor::kName) return {entry->name.from(base), true};
  const Operation operation = parse_entry(state, segment, *entry).syntax.operation;
  const std::optional<Span> span = part_span(operation, anchor);
  if (span && span->end > 0) return {*span, true};
  return {operation.opcode_span.end > 0 ? operation.opcode_span : entry->name.from(base)};
}

}  // namespace

std::optional<Entry> State::entry_of(InstructionId id) const {
  const SegmentId segment = segment_of.get(id);
  if (!segment) return std::nullopt;
  for (const Entry& entry : (*this)[segment].entries()) {
    if (entry.instruction() == id) return entry;
  }
  return std::nullopt;
}

std::optional<Entry> State::entry_of(ComputationId id, Statement::Kind kind) const {
  const ComputationText& text = computations.get(id);
  const SegmentId segment = kind == Statement::kOpen ? text.open : text.close;
  if (!segment) return std::nullopt;
  for (const Entry& entry : (*this)[segment].entries()) {
    if (entry.kind == kind && entry.computation() == id) return entry;
  }
  return std::nullopt;
}

Span Document::locate(const Anchor& anchor) const { return locate_anchor(*this, anchor).span; }

Diagnostic Document::locate(const Fault& fault) const {
  const Located located = locate_anchor(*this, fault.where);
  Diagnostic diagnostic{located.span, fault.severity, fault.code, fault.message};
  diagnostic.impact = fault.impact;
  if (located.is_exact) diagnostic.fix = fault.fix;
  for (const Fault::Related& related : fault.related) {
    diagnostic.related.push_back({locate(related.where), related.message});
  }
  return diagnostic;
}

std::vector<LocatedStatement> Document::statements_in(Span span) const {
  const State& state = *state_;
  std::vector<LocatedStatement> statements;
  SegmentId id = state.tree.at_offset(span.begin);
  for (size_t base = id ? state.offset_of(id) : 0; id && base <= span.end;
       base += state[id].text().size(), id = state.tree.next(id)) {
    for (const Entry& entry : state[id].entries()) {
      if (base + entry.span.end >= span.begin && base + entry.span.begin <= span.end) {
        statements.push_back(parse_entry(state, id, entry));
      }
    }
  }
  return statements;
}

std::optional<LocatedStatement> Document::statement_at(size_t offset) const {
  std::vector<LocatedStatement> statements = statements_in({offset, offset});
  if (statements.empty()) return std::nullopt;
  return std::move(statements.back());
}

std::optional<Span> Document::span_of(InstructionId id) const {
  const std::optional<Entry> entry = state_->entry_of(id);
  if (!entry) return std::nullopt;
  return entry->span.from(state_->offset_of(state_->segment_of.get(id)));
}

std::optional<Span> Document::name_span_of(InstructionId id) const {
  if (!state_->entry_of(id)) return std::nullopt;
  return locate(Anchor{id});
}

std::optional<Span> Document::span_of(ComputationId id) const {
  const State& state = *state_;
  const ComputationText& text = state.computations.get(id);
  const std::optional<Entry> open = state.entry_of(id, Statement::kOpen);
  if (!open) return std::nullopt;
  Span span = open->span.from(state.offset_of(text.open));
  if (const std::optional<Entry> close = state.entry_of(id, Statement::kClose)) {
    span.end = state.offset_of(text.close) + close->span.end;
  } else if (const auto last = span_of(state.module.last(id))) {
    span.end = last->end;
  }
  return span;
}

std::optional<std::pair<InstructionId, Span>> Document::definition_at(size_t offset) const {
  const State& state = *state_;
  const SegmentId id = state.tree.at_offset(offset);
  if (!id) return std::nullopt;
  const size_t base = state.offset_of(id);
  for (const Entry& entry : state[id].entries()) {
    if (!entry.instruction()) continue;
    const Span name = entry.name.from(base);
    const bool has_percent = entry.name.begin > 0 && state[id].text()[entry.name.begin - 1] == '%';
    if (offset + (has_percent ? 1 : 0) >= name.begin && offset <= name.end) {
      return std::pair(entry.instruction(), name);
    }
  }
  return std::nullopt;
}

}  // namespace hlod
