#include "ir/document/reparser.h"

#include <algorithm>

#include "ir/document/parse_ahead.h"
#include "ir/syntax/characters.h"
#include "support/huge_pages.h"
#include "support/reversed.h"

namespace hlod {
namespace {

constexpr const char* kOutside = "this instruction is outside any computation";
// A little less than what the module and the document keep for one.
constexpr size_t kBytesPerLine = 170;

bool is_present(Span span) { return span.begin != span.end; }

// Nearly every line of a dump is an instruction.
size_t guess_instruction_count(std::string_view text) {
  constexpr size_t kShortestUsualLine = 24;
  size_t lines = 0;
  for (size_t at = 0; at + sizeof(CharBlock) <= text.size();) {
    CharBlock counts{};  // Until a lane could overflow.
    for (int i = 0; i < INT8_MAX && at + sizeof(CharBlock) <= text.size(); ++i) {
      counts -= block_at(text, at) == '\n';
      at += sizeof(CharBlock);
    }
    for (size_t lane = 0; lane < sizeof(CharBlock); ++lane) lines += counts[lane];
  }
  return std::min(lines, text.size() / kShortestUsualLine);
}

}  // namespace

void Reparser::retire(InstructionId id) {
  if (is_retired(id)) return;
  state_.segment_of[id] = {};
  auto& roots = state_.computations[module_.parent(id)].marked_roots;
  roots.erase(std::remove(roots.begin(), roots.end(), id), roots.end());
  retired_instructions_.push_back(id);
}

void Reparser::retire(SegmentId id) {
  Segment& segment = state_[id];
  const auto retire_computation = [&](ComputationId computation) {
    state_.computations[computation].open = {};
    std::erase(state_.marked_entries, computation);
    retired_computations_.push_back(computation);
  };
  for (const Entry& entry : segment.entries()) {
    if (entry.instruction()) retire(entry.instruction());
    if (!entry.computation()) continue;
    if (entry.kind == Statement::kOpen) {
      retire_computation(entry.computation());
    } else if (SegmentId& close = state_.computations[entry.computation()].close; close == id) {
      close = {};
    }
  }
  segment.reads_shapes = false;
  const std::unique_ptr<SegmentExtras> extras = segment.clear();
  if (!extras) return;
  for (const auto& [inner, span] : extras->inner_instructions) retire(inner);
  for (const ComputationId inner : extras->inner_computations) retire_computation(inner);
  for (const MissingName& missing : extras->missing_names) {
    state_.waiting.erase({missing.scope, std::string(segment.slice(missing.span)), id});
  }
  state_.with_errors.erase(id);
  state_.with_warnings.erase(id);
  preamble_changed_ = state_.with_preamble.erase(id) > 0 || preamble_changed_;
}

void Reparser::read_opened_text() {
  ParseAhead parser(state_.opened_text, state_.caches);
  const size_t count = guess_instruction_count(state_.opened_text);
  HeapForecast heap(count * kBytesPerLine);
  module_.reserve(count);
  const char* unread = state_.opened_text.data();
  uint32_t segment_count = 0;
  while (ParseAhead::Batch* batch = parser.next()) {
    for (const std::string_view name : batch->names) module_.prefetch(name);
    heap.advance(batch->steps.size() * kBytesPerLine);
    state_.tree.append(batch->segments);
    const Segmenter::Piece* piece = batch->segments.data();
    const LocalSpan* references = batch->references.data();
    for (const auto& [starts_segment, parsed, repeat] : batch->steps) {
      if (starts_segment) {
        if (segment_) end_segment();
        segment_ = {segment_count++};
        Segment& segment = state_[segment_];
        segment.size = (piece++)->bytes;
        segment.characters = std::exchange(unread, unread + segment.size);
      }
      if (parsed != nullptr) take(parsed->statement, parsed->diagnostics, false);
      if (repeat.pattern == nullptr) continue;
      take(repeat, references);
      references += repeat.pattern->operand_count + repeat.pattern->callee_count;
    }
  }
  if (segment_) end_segment();
  if (place_.computation) finish_computation(place_.computation);
  finish();
}

void Reparser::run(SegmentId before, std::span<const SegmentId> fresh, SegmentId after,
                   ComputationId old_open) {
  read_run(before, fresh, after, old_open);
  size_t done_until = segment_ ? state_.offset_of(segment_) + 1 : 0;
  while (!to_revisit_.empty()) {
    const auto [offset, id] = *to_revisit_.begin();
    to_revisit_.erase(to_revisit_.begin());
    if (offset < done_until) continue;
    retire(id);
    read_run(state_.tree.previous(id), {&id, 1}, state_.tree.next(id), state_[id].open_after);
    done_until = state_.offset_of(segment_) + 1;
  }
  finish();
}

void Reparser::read_run(SegmentId before, std::span<const SegmentId> fresh, SegmentId after,
                        ComputationId old_open) {
  resume_after(before);
  old_open_ = old_open;
  for (const SegmentId id : fresh) read(id, id == fresh.back());
  // If a brace came or went, the instructions that follow now belong to another computation.
  for (; after && place_.computation != old_open_; after = state_.tree.next(after)) {
    old_open_ = state_[after].open_after;
    retire(after);
    read(after, true);
  }
  for (const InstructionId id : std::exchange(retired_instructions_, {})) clear(id);
  for (const ComputationId id : std::exchange(retired_computations_, {})) clear(id);
  if (place_.computation) finish_computation(place_.computation);
}

void Reparser::resume_after(SegmentId id) {
  place_ = {id ? state_[id].open_after : ComputationId{}};
  last_computation_ = place_.computation;
  for (; id; id = state_.tree.previous(id)) {
    const Segment::Entries entries = state_[id].entries();
    for (const Entry& entry : reversed(entries)) {
      if (entry.instruction()) {
        place_.after = entry.instruction();
        return;
      }
      if (entry.computation()) {
        last_computation_ = entry.computation();
        return;
      }
    }
  }
}

void Reparser::read(SegmentId id, bool is_last) {
  segment_ = id;
  std::vector<Diagnostic> diagnostics;
  for (StatementParser parser(state_[id].text(), state_.caches, diagnostics); !parser.at_end();) {
    Statement statement;
    parser.next(statement);
    take(statement, diagnostics, is_last);
  }
  end_segment();
}

void Reparser::take(Statement& statement, std::vector<Diagnostic>& diagnostics, bool is_last) {
  ++state_.work.statements_parsed;
  Binder binder(state_, segment_);
  Entry entry{LocalSpan(statement.span), LocalSpan(statement.name)};
  entry.kind = statement.kind;
  const auto misplaced = [&](Span span, const char* message) {
    if (!statement.is_broken) binder.error(span, "syntax", message);
  };
  switch (statement.kind) {
    case Statement::kInstruction:
      if (place_.computation) {
        entry.id =
            declare(binder.bind(statement, place_), is_present(statement.keyword), binder).index;
      } else {
        misplaced(statement.name, kOutside);
      }
      break;
    case Statement::kOpen:
      if (place_.computation) {
        misplaced(statement.name, "expected '}' to close the computation ahead of this one");
        leave_computation({});
      }
      open(statement, entry, is_last);
      break;
    case Statement::kClose:
      entry.id = place_.computation.index;
      if (place_.computation) {
        set_thread(place_.computation, std::move(statement.execution_thread));
        leave_computation(segment_);
      } else {
        misplaced(statement.span, "this brace closes no computation");
      }
      break;
    case Statement::kModuleHeader:
      if (!binder.extras().header) binder.extras().header = statement.header;
      break;
    case Statement::kStackFrames:
      if (!binder.extras().stack_frames) binder.extras().stack_frames = statement.stack_frames;
      break;
    case Statement::kJunk:
      break;
  }
  state_[segment_].add(entry);
  for (Diagnostic& diagnostic : diagnostics) {
    binder.extras().diagnostics.push_back(std::move(diagnostic));
  }
  diagnostics.clear();
}

void Reparser::take(const Repeat& repeat, const LocalSpan* references) {
  ++state_.work.statements_parsed;
  Binder binder(state_, segment_);
  InstructionId id;
  if (place_.computation) {
    id = declare(binder.bind(repeat, references, place_), repeat.is_root, binder);
  } else {
    binder.error(repeat.name.from(0), "syntax", kOutside);
  }
  state_[segment_].add({repeat.span, repeat.name, id.index, Statement::kInstruction});
}

void Reparser::end_segment() {
  Segment& segment = state_[segment_];
  state_.work.bytes_parsed += segment.size;
  segment.open_after = place_.computation;
  if (!segment.extras()) return;
  const SegmentExtras& extras = *segment.extras();
  const auto add_to = [&](Document::State::SegmentSet& set) { set.insert(set.end(), segment_); };
  const auto has = [&](Severity severity) {
    return std::ranges::count(extras.diagnostics, severity, &Diagnostic::severity) > 0;
  };
  if (has(Severity::kError) || !extras.missing_names.empty()) add_to(state_.with_errors);
  if (has(Severity::kWarning)) add_to(state_.with_warnings);
  if (extras.header || extras.stack_frames) {
    add_to(state_.with_preamble);
    preamble_changed_ = true;
  }
}

InstructionId Reparser::declare(Binder::Bound&& bound, bool is_root, Binder& binder) {
  const std::string_view name = bound.instruction.name;
  const InstructionId existing = module_.find(place_.computation, name);
  const bool is_ahead =
      existing && place_.after && module_.order(existing) <= module_.order(place_.after);
  InstructionId id;
  if (existing && !is_ahead && is_retired(existing)) {
    clear_until(existing);
    if (module_[existing].shape != bound.instruction.shape) revisit_users(existing, true);
    id = binder.emit(std::move(bound), place_, existing);
  } else {
    if (!is_ahead) revisit_waiting(place_.computation, name);
    id = binder.emit(std::move(bound), place_);
    if (existing) state_.suspect_instructions.insert(is_ahead ? id : existing);
    if (existing && !is_ahead) revisit_users(existing, false);
  }
  if (is_root) state_.computations[place_.computation].marked_roots.push_back(id);
  return id;
}

void Reparser::open(Statement& statement, Entry& entry, bool may_be_renamed) {
  const std::string_view name = state_[segment_].slice(statement.name);
  ComputationId id = claim_computation(name, may_be_renamed);
  const bool keeps_name = id && module_[id].name == name;
  if (!id) {
    id = module_.add(Computation{.name = std::string(name)}, last_computation_
                                                                 ? module_.next(last_computation_)
                                                                 : module_.first_computation());
    module_.defer_parameter_sort(id);
    state_.computations[id] = {};
  } else if (!keeps_name) {
    revisit_callers(id, false);
    Computation renamed = module_[id];
    renamed.name = name;
    module_.update(id, std::move(renamed));
  }
  if (!keeps_name) {
    revisit_waiting({}, name);
    const std::span<const ComputationId> same_name = module_.find_computations(name);
    if (same_name.size() > 1) {
      if (same_name[0] == id) revisit_callers(same_name[1], false);
      state_.suspect_computations.insert(same_name[0] == id ? same_name[1] : id);
    }
  }

  ComputationText& text = state_.computations[id];
  text.open = segment_;
  text.written_result = statement.signature ? statement.signature->result : Shape();
  text.result_span = LocalSpan(statement.result_span);
  text.checked_result = {};
  if (is_present(statement.keyword)) state_.marked_entries.push_back(id);
  entry.id = id.index;
  last_computation_ = id;
  place_ = {id};
}

// A header that ends the edited text may take over, under any name, the body that follows it.
ComputationId Reparser::claim_computation(std::string_view name, bool may_be_renamed) {
  const auto is_free = [&](ComputationId id) {
    return id && is_retired(id) && !module_[id].is_implicit &&
           (!last_computation_ || module_.order(id) > module_.order(last_computation_));
  };
  ComputationId claimed = module_.find_computation(name);
  if (!is_free(claimed)) claimed = may_be_renamed ? old_open_ : ComputationId{};
  if (!is_free(claimed)) return {};
  for (ComputationId skipped = module_.previous(claimed); skipped != last_computation_;
       skipped = module_.previous(skipped)) {
    clear(skipped);
  }
  return claimed;
}

void Reparser::set_thread(ComputationId id, std::string thread) {
  Computation computation = module_[id];
  computation.execution_thread = std::move(thread);
  module_.update(id, std::move(computation));
}

void Reparser::leave_computation(SegmentId close) {
  state_.computations[place_.computation].close = close;
  clear_until({});
  finish_computation(std::exchange(place_, {}).computation);
}

void Reparser::clear_until(InstructionId end) {
  for (InstructionId id = place_.after ? module_.next(place_.after)
                                       : module_.first(place_.computation);
       id != end; id = module_.next(id)) {
    retire(id);
    clear(id);
  }
}

// A cleared instruction has no name and no edges of its own, but stays until its users have been
// read again.
void Reparser::clear(InstructionId id) {
  if (!is_retired(id)) return;
  revisit_users(id, false);
  module_.update(id, {});
  module_.set_control_predecessors(id, {});
  cleared_instructions_.push_back(id);
}

void Reparser::clear(ComputationId id) {
  if (!is_retired(id)) return;
  revisit_callers(id, false);
  module_.update(id, Computation{.is_implicit = true});
  cleared_computations_.push_back(id);
}

// Chooses the root, and notes whether `diagnostics` has to look at the computation.
void Reparser::finish_computation(ComputationId id) {
  ComputationText& text = state_.computations[id];
  std::ranges::sort(text.marked_roots, {}, [&](InstructionId root) { return module_.order(root); });
  InstructionId root = text.marked_roots.empty() ? module_.last(id) : text.marked_roots.front();
  while (root && is_retired(root)) root = module_.previous(root);
  module_.set_root(id, root);
  if (!text.close) set_thread(id, "");
  module_.sort_parameters(id);

  const bool has_signature = !text.written_result.is_unknown();
  if (root && has_signature && module_[root].shape != text.checked_result) {
    const bool fits = equal_ignoring_layout(text.written_result, module_[root].shape);
    text.checked_result = fits ? module_[root].shape : Shape();
  }
  const bool differs_from_signature = has_signature && text.checked_result.is_unknown();
  if (!root || differs_from_signature || text.marked_roots.size() > 1)
    state_.suspect_computations.insert(id);
  if (state_.infers_from_callees) revisit_callers(id, true);
}

void Reparser::revisit(SegmentId id) {
  if (id) to_revisit_.emplace(state_.offset_of(id), id);
}

void Reparser::revisit_users(InstructionId id, bool only_shape_readers) {
  for (const Use use : module_.uses(id)) {
    const SegmentId user = state_.segment_of.get(use.user);
    if (user && (!only_shape_readers || state_[user].reads_shapes)) revisit(user);
  }
  if (only_shape_readers) return;
  for (const InstructionId successor : module_.control_successors(id)) {
    revisit(state_.segment_of.get(successor));
  }
}

void Reparser::revisit_callers(ComputationId id, bool only_shape_readers) {
  for (const Use call : module_.callers(id)) {
    const SegmentId caller = state_.segment_of.get(call.user);
    if (caller && (!only_shape_readers || state_[caller].reads_shapes)) revisit(caller);
  }
}

void Reparser::revisit_waiting(ComputationId scope, std::string_view name) {
  if (state_.waiting.empty()) return;
  for (auto waiter = state_.waiting.lower_bound({scope, std::string(name), SegmentId{0}});
       waiter != state_.waiting.end() && std::get<0>(*waiter) == scope &&
       std::get<1>(*waiter) == name;
       ++waiter) {
    revisit(std::get<2>(*waiter));
  }
}

void Reparser::finish() {
  for (const InstructionId id : cleared_instructions_) {
    if (module_.contains(id)) module_.remove(id);
    state_.suspect_instructions.erase(id);
  }
  for (const ComputationId id : cleared_computations_) {
    if (module_.contains(id)) module_.remove(id);
    state_.computations[id] = {};
    state_.suspect_computations.erase(id);
  }

  auto& entries = state_.marked_entries;
  std::ranges::sort(entries, {}, [&](ComputationId id) { return module_.order(id); });
  module_.set_entry(entries.empty() ? module_.last_computation() : entries.front());

  if (!preamble_changed_) return;
  Shared<ModuleHeader> header;
  Shared<StackFrameTables> stack_frames;
  for (const SegmentId id : state_.with_preamble) {
    if (!header) header = state_[id].extras()->header;
    if (!stack_frames) stack_frames = state_[id].extras()->stack_frames;
  }
  module_.set_header(header ? header : Shared(ModuleHeader{}));
  module_.set_stack_frames(stack_frames ? *stack_frames : StackFrameTables{});
}

}  // namespace hlod
