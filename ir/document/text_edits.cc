#include "ir/document/text_edits.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "ir/document/commented_printing.h"
#include "ir/document/document_state.h"
#include "ir/document/line_editor.h"
#include "ir/document/text_effects.h"
#include "ir/syntax/comments.h"
#include "ir/syntax/printer.h"
#include "support/check.h"

namespace hlod {
namespace {

class EditWriter {
 public:
  EditWriter(const Document& document, TextEffects effects)
      : document_(document),
        state_(document.state()),
        module_(document.module()),
        effects_(std::move(effects)),
        lines_(document) {
    const size_t entry_name = document.locate(Anchor{.computation = module_.entry()}).begin;
    percent_ = entry_name > 0 && document.text({entry_name - 1, entry_name}) == "%";
  }

  std::vector<TextEdit> run() {
    if (!write_edits()) return {reprint()};
    std::ranges::stable_sort(lines_.edits(), {}, &TextEdit::span);
    return std::move(lines_.edits());
  }

 private:
  // False if a change falls within a nested operand or a body in braces, which have no statement.
  bool write_edits() {
    for (const ComputationId id : effects_.displaced_computations) {
      const std::optional<Span> span = document_.span_of(id);
      if (!span || keeps_text(id)) continue;
      erased_computations_.insert(*span);
      lines_.erase(*span, find_comments(document_.text(*span)));
    }
    for (const ComputationId id : effects_.roots_to_check) {
      if (keeps_text(id)) check_root(id);
    }
    check_entry();
    for (const ComputationId id : effects_.rewritten_headers) {
      if (keeps_text(id)) rewrite_header(id);
    }
    for (const ComputationId id : effects_.rewritten_closings) {
      if (keeps_text(id)) rewrite_closing(id);
    }
    for (const InstructionId id : effects_.displaced) displace(id);
    for (const InstructionId id : effects_.rewritten) {
      if (!module_.contains(id) || effects_.displaced.contains(id)) continue;
      if (!keeps_text(module_.parent(id))) continue;
      const std::optional<Span> span = document_.span_of(id);
      span ? lines_.replace(*span, statement(id)) : void(expressible_ = false);
    }
    if (effects_.header) rewrite_module_line();
    cut_moved_computations();
    for (const ComputationId id : effects_.displaced_computations) insert(id);
    return expressible_;
  }

  // Whether it is changed by edits within its text, even if that then moves.
  bool keeps_text(ComputationId id) const {
    return module_.contains(id) && !effects_.added_computations.contains(id) &&
           !(module_[id].is_implicit && effects_.displaced_computations.contains(id));
  }

  bool is_in_erased_computation(Span span) const {
    const auto next = erased_computations_.upper_bound(span);
    return next != erased_computations_.begin() && span.end <= std::prev(next)->end;
  }

  void check_root(ComputationId id) {
    const ComputationText& text = state_.computations.get(id);
    const InstructionId root = module_[id].root;
    const bool is_clear =
        text.marked_roots.empty() ? root == module_.last(id) : root == text.marked_roots.front();
    if (!is_clear) effects_.rewritten.insert(root);
    if (!text.written_result.is_unknown() &&
        !equal_ignoring_layout(text.written_result, module_[root].shape)) {
      effects_.rewritten_headers.insert(id);
    }
  }

  void check_entry() {
    const std::vector<ComputationId>& marked = state_.marked_entries;
    const ComputationId by_text = marked.empty() ? module_.last_computation() : marked.front();
    if (by_text == module_.entry()) return;
    moves_entry_mark_ = true;
    effects_.rewritten_headers.insert({by_text, module_.entry()});
  }

  void rewrite_closing(ComputationId id) {
    const std::optional<Entry> close = state_.entry_of(id, Statement::kClose);
    if (!close) return void(expressible_ = false);
    lines_.replace(close->span.from(state_.offset_of(state_.computations.get(id).close)),
                   closing(id));
  }

  void rewrite_header(ComputationId id) {
    const std::optional<Entry> open = state_.entry_of(id, Statement::kOpen);
    if (!open) {
      expressible_ = false;
      return;
    }
    const ComputationText& text = state_.computations.get(id);
    const size_t base = state_.offset_of(text.open);
    if (!text.written_result.is_unknown() || moves_entry_mark_) {
      lines_.replace(open->span.from(base), header(id));
    } else {
      lines_.replace(open->name.from(base), module_[id].name);
    }
  }

  void rewrite_module_line() {
    const auto line = document_.statement_at(document_.locate(Anchor{}).begin);
    if (line && line->syntax.kind == Statement::kModuleHeader) {
      lines_.replace(line->syntax.span, print_module_header(module_));
    } else {
      expressible_ = false;
    }
  }

  std::optional<Span> header_of(ComputationId id) const {
    const std::optional<Entry> open = state_.entry_of(id, Statement::kOpen);
    if (!open) return std::nullopt;
    return open->span.from(state_.offset_of(state_.computations.get(id).open));
  }

  void displace(InstructionId id) {
    const SegmentId segment = state_.segment_of.get(id);
    if (const std::optional<Span> span = document_.span_of(id)) {
      if (!is_in_erased_computation(*span)) {
        // Those of an instruction that only moves go with it.
        lines_.erase(*span, module_.contains(id) ? std::vector<Span>()
                                                 : find_comments(document_.text(*span)));
      }
    } else if (segment && module_.contains(id) && keeps_text(module_.parent(id))) {
      expressible_ = false;
    }
    if (!module_.contains(id) || !keeps_text(module_.parent(id))) return;

    // The first of a run writes the whole run, after the statement that stays ahead of it.
    InstructionId previous = module_.previous(id);
    while (previous && is_written_in_users(module_, previous))
      previous = module_.previous(previous);
    if (effects_.displaced.contains(previous)) return;
    const ComputationId parent = module_.parent(id);
    const std::optional<Span> anchor = previous ? document_.span_of(previous) : header_of(parent);
    if (!anchor) {
      expressible_ = false;
      return;
    }
    const std::string indent = lines_.indentation(anchor->begin) + (previous ? "" : "  ");
    const std::optional<size_t> next_line = lines_.next_line_after(anchor->end);
    std::string text = next_line ? "" : lines_.newline();
    for (; id; id = module_.next(id)) {
      if (is_written_in_users(module_, id)) continue;
      if (!effects_.displaced.contains(id)) break;
      const std::string old = document_.text(document_.span_of(id).value_or(Span{}));
      text += indent + with_comments_of(old, statement(id)) + lines_.newline();
    }
    const size_t at = next_line.value_or(anchor->end);
    lines_.insert(at, std::move(text));
  }

  // Takes each out of the text, with the edits within it applied.
  void cut_moved_computations() {
    std::map<Span, ComputationId> moved;
    for (const ComputationId id : effects_.displaced_computations) {
      const std::optional<Span> span = document_.span_of(id);
      if (span && keeps_text(id)) moved.emplace(*span, id);
    }
    if (moved.empty()) return;
    std::ranges::stable_sort(lines_.edits(), {}, &TextEdit::span);
    std::vector<TextEdit> all = std::exchange(lines_.edits(), {});
    auto edit = all.begin();
    for (const auto& [span, id] : moved) {
      std::vector<TextEdit> within;
      for (; edit != all.end() && edit->span.begin < span.end; ++edit) {
        const bool is_within = edit->span.begin >= span.begin;
        if (is_within) edit->span = {edit->span.begin - span.begin, edit->span.end - span.begin};
        (is_within ? within : lines_.edits()).push_back(std::move(*edit));
      }
      moved_texts_[id] = with_edits(document_.text(span), within);
      lines_.erase(span, {});
    }
    lines_.edits().insert(lines_.edits().end(), edit, all.end());
  }

  // The first of a run of displaced computations writes the whole run.
  void insert(ComputationId id) {
    if (!module_.contains(id) || module_[id].is_implicit) return;
    const auto previous_explicit = [&](ComputationId other) {
      do {
        other = module_.previous(other);
      } while (other && module_[other].is_implicit);
      return other;
    };
    if (effects_.displaced_computations.contains(previous_explicit(id))) return;

    std::string text;
    for (; id; id = module_.next(id)) {
      if (module_[id].is_implicit) continue;
      if (!effects_.displaced_computations.contains(id)) break;
      text += (moved_texts_.contains(id) ? moved_texts_[id] : whole(id)) + lines_.newline() +
              lines_.newline();
    }
    const std::optional<Span> next = id ? document_.span_of(id) : std::nullopt;
    if (!next) text = lines_.newline() + text.substr(0, text.size() - lines_.newline().size());
    const size_t at = next ? lines_.start_of_comments_above(next->begin) : document_.size();
    lines_.insert(at, std::move(text));
  }

  std::string header(ComputationId id) const {
    return (id == module_.entry() ? "ENTRY " : "") +
           print_computation_header(module_, id, percent_);
  }

  std::string whole(ComputationId id) {
    std::string text = header(id) + lines_.newline();
    for (const InstructionId instruction : module_.instructions(id)) {
      if (!is_written_in_users(module_, instruction))
        text += "  " + statement(instruction) + lines_.newline();
    }
    return text + closing(id);
  }

  std::string closing(ComputationId id) const {
    const std::string& thread = module_[id].execution_thread;
    return thread.empty() ? "}" : "}, execution_thread=" + quote(thread);
  }

  std::string statement(InstructionId id) {
    const Instruction& instruction = module_[id];
    if (instruction.opcode == Opcode::kPlaceholder) {
      throw Error("the change reaches '" + instruction.name +
                  "', which has an error; fix it first");
    }
    const auto is_nested = [&](InstructionId operand) {
      while (is_written_in_users(module_, operand)) operand = module_[operand].operands[0];
      return module_[operand].name.empty();
    };
    const auto is_implicit = [&](ComputationId callee) { return module_[callee].is_implicit; };
    if (instruction.name.empty() || std::ranges::any_of(instruction.operands, is_nested) ||
        (instruction.opcode != Opcode::kAsyncStart &&
         std::ranges::any_of(instruction.callees, is_implicit))) {
      expressible_ = false;
    }
    return (module_.is_root(id) ? "ROOT " : "") + print_instruction(module_, id, percent_);
  }

  TextEdit reprint() const {
    if (!state_.with_errors.empty()) throw Error("the change needs a module without errors");
    return {{0, document_.size()}, print_with_comments(document_)};
  }

  const Document& document_;
  const Document::State& state_;
  const Module& module_;
  TextEffects effects_;
  LineEditor lines_;
  bool percent_ = true;
  bool expressible_ = true;
  bool moves_entry_mark_ = false;
  std::map<ComputationId, std::string> moved_texts_;
  std::set<Span> erased_computations_;
};

}  // namespace

std::vector<TextEdit> text_edits(const Document& document, const Transaction& transaction) {
  if (!transaction.changed()) return {};
  return EditWriter(document, text_effects(document.module(), transaction)).run();
}

std::string with_edits(std::string_view text, std::span<const TextEdit> edits) {
  std::string result;
  size_t at = 0;
  for (const TextEdit& edit : edits) {
    HLOD_DCHECK(at <= edit.span.begin && edit.span.end <= text.size());
    result.append(text.substr(at, edit.span.begin - at)).append(edit.text);
    at = edit.span.end;
  }
  return result.append(text.substr(at));
}

}  // namespace hlod
