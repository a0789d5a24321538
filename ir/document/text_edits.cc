#include "ir/document/text_edits.h"

#include <algorithm>
#include <set>

#include "ir/document/document_state.h"
#include "ir/syntax/printer.h"

namespace hlod {
namespace {

// What a transaction did, as far as the text is concerned.
struct Effects {
  std::set<InstructionId> displaced, rewritten;  // The first: added, moved or removed.
  std::set<ComputationId> displaced_computations, rewritten_headers;
  std::set<ComputationId> entered;  // Whose root or signature may need a word.
  bool header = false;
  bool entry = false;
};

class EffectReader {
 public:
  explicit EffectReader(const Module& module) : module_(module) {}
  Effects effects;

  void operator()(const Transaction::Added& e) { displace(e.id); }
  void operator()(const Transaction::Moved& e) { displace(e.id); }
  void operator()(const Transaction::Removed& e) {
    effects.displaced.insert(e.id);
    if (e.old.opcode == Opcode::kParameter) effects.rewritten_headers.insert(e.parent);
  }
  void operator()(const Transaction::OperandSet& e) { effects.rewritten.insert(e.id); }
  void operator()(const Transaction::ControlSet& e) { effects.rewritten.insert(e.id); }
  void operator()(const Transaction::Updated& e) {
    if (!module_.contains(e.id)) return;
    const Instruction& now = module_[e.id];
    effects.rewritten.insert(e.id);
    effects.entered.insert(module_.parent(e.id));
    if (now.opcode == Opcode::kParameter || e.old.opcode == Opcode::kParameter) {
      effects.rewritten_headers.insert(module_.parent(e.id));
    }
    if (now.name == e.old.name && now.shape == e.old.shape) return;
    for (const Use use : module_.uses(e.id)) effects.rewritten.insert(use.user);
    for (const InstructionId id : module_.control_successors(e.id)) effects.rewritten.insert(id);
  }
  void operator()(const Transaction::ComputationAdded& e) { displace(e.id); }
  void operator()(const Transaction::ComputationMoved& e) { displace(e.id); }
  void operator()(const Transaction::ComputationRemoved& e) { displace(e.id); }
  void operator()(const Transaction::ComputationUpdated& e) {
    if (!module_.contains(e.id)) return;
    const Computation& now = module_[e.id];
    effects.entered.insert(e.id);
    if (e.old.root && e.old.root != now.root) effects.rewritten.insert(e.old.root);
    if (now.execution_thread != e.old.execution_thread) displace(e.id);
    if (now.name == e.old.name) return;
    effects.rewritten_headers.insert(e.id);
    for (const Use call : module_.callers(e.id)) effects.rewritten.insert(call.user);
  }
  void operator()(const Transaction::EntrySet& /*entry*/) { effects.entry = true; }
  void operator()(const Transaction::HeaderSet& /*entry*/) { effects.header = true; }

 private:
  void displace(ComputationId id) { effects.displaced_computations.insert(id); }
  void displace(InstructionId id) {
    effects.displaced.insert(id);
    if (!module_.contains(id)) return;
    effects.entered.insert(module_.parent(id));
    if (module_[id].opcode == Opcode::kParameter) {
      effects.rewritten_headers.insert(module_.parent(id));
    }
  }

  const Module& module_;
};

class EditWriter {
 public:
  EditWriter(const Document& document, Effects effects)
      : document_(document),
        state_(document.state()),
        module_(document.module()),
        effects_(std::move(effects)) {
    const size_t first_line_size = document.line(0).size();
    newline_ = document.text({first_line_size, document.line_start(1)});
    if (newline_.empty()) newline_ = "\n";
    const size_t entry_name = document.locate(Anchor{.computation = module_.entry()}).begin;
    percent_ = entry_name > 0 && document.text({entry_name - 1, entry_name}) == "%";
  }

  std::vector<TextEdit> run() {
    if (effects_.entry || !write_edits()) return {reprint()};
    std::ranges::stable_sort(edits_, {}, &TextEdit::span);
    return std::move(edits_);
  }

 private:
  // False if a change falls within a nested operand or a body in braces, which have no statement.
  bool write_edits() {
    for (const ComputationId id : effects_.displaced_computations) displace(id);
    for (const ComputationId id : effects_.entered) {
      if (stays(id)) check_root(id);
    }
    for (const ComputationId id : effects_.rewritten_headers) {
      if (stays(id)) rewrite_header(id);
    }
    for (const InstructionId id : effects_.displaced) displace(id);
    for (const InstructionId id : effects_.rewritten) {
      if (!module_.contains(id) || effects_.displaced.contains(id)) continue;
      if (!stays(module_.parent(id))) continue;
      const std::optional<Span> span = document_.span_of(id);
      span ? replace(*span, statement(id)) : void(expressible_ = false);
    }
    if (effects_.header) rewrite_module_line();
    return expressible_;
  }

  bool stays(ComputationId id) const {
    return module_.contains(id) && !effects_.displaced_computations.contains(id);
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

  void rewrite_header(ComputationId id) {
    const Entry* open = state_.entry_of(id, Statement::kOpen);
    if (open == nullptr) {
      expressible_ = false;
      return;
    }
    const ComputationText& text = state_.computations.get(id);
    const size_t base = state_.offset_of(text.open);
    if (!text.written_result.is_unknown()) {
      replace(open->span.from(base), header(id));
    } else {
      replace(open->name.from(base), module_[id].name);
    }
  }

  void rewrite_module_line() {
    const auto line = document_.statement_at(document_.locate(Anchor{}).begin);
    if (line && line->syntax.kind == Statement::kModuleHeader) {
      replace(line->syntax.span, print_module_header(module_));
    } else {
      expressible_ = false;
    }
  }

  void displace(InstructionId id) {
    const SegmentId segment = state_.segment_of.get(id);
    if (const std::optional<Span> span = document_.span_of(id)) {
      if (!is_in_erased_computation(*span)) erase(*span);
    } else if (segment && module_.contains(id) && stays(module_.parent(id))) {
      expressible_ = false;
    }
    if (!module_.contains(id) || !stays(module_.parent(id))) return;

    // The first of a run writes the whole run, after the statement that stays ahead of it.
    const InstructionId previous = module_.previous(id);
    if (effects_.displaced.contains(previous)) return;
    const ComputationId parent = module_.parent(id);
    std::optional<Span> anchor = previous ? document_.span_of(previous) : std::nullopt;
    if (const Entry* open = state_.entry_of(parent, Statement::kOpen); open && !previous) {
      anchor = open->span.from(state_.offset_of(state_.computations.get(parent).open));
    }
    if (!anchor) {
      expressible_ = false;
      return;
    }
    const std::string indent = indentation(anchor->begin) + (previous ? "" : "  ");
    const std::optional<size_t> next_line = next_line_after(anchor->end);
    std::string text = next_line ? "" : newline_;
    for (; effects_.displaced.contains(id); id = module_.next(id)) {
      text += indent + statement(id) + newline_;
    }
    const size_t at = next_line.value_or(anchor->end);
    edits_.push_back({{at, at}, std::move(text)});
  }

  void displace(ComputationId id) {
    if (std::optional<Span> span = document_.span_of(id)) {
      erased_computations_.insert(*span);
      erase(*span);
    }
    if (!module_.contains(id) || module_[id].is_implicit) return;
    const auto previous_explicit = [&](ComputationId other) {
      do {
        other = module_.previous(other);
      } while (other && module_[other].is_implicit);
      return other;
    };
    if (effects_.displaced_computations.contains(previous_explicit(id))) return;

    std::string text;
    for (; id && (module_[id].is_implicit || !stays(id)); id = module_.next(id)) {
      if (!module_[id].is_implicit) text += whole(id) + newline_ + newline_;
    }
    const std::optional<Span> next = id ? document_.span_of(id) : std::nullopt;
    expressible_ = expressible_ && next;
    if (!next) return;
    const size_t at = start_of_comments_above(next->begin);
    edits_.push_back({{at, at}, std::move(text)});
  }

  std::string header(ComputationId id) const {
    return (id == module_.entry() ? "ENTRY " : "") +
           print_computation_header(module_, id, percent_);
  }

  std::string whole(ComputationId id) {
    std::string text = header(id) + newline_;
    for (const InstructionId instruction : module_.instructions(id)) {
      text += "  " + statement(instruction) + newline_;
    }
    const std::string& thread = module_[id].execution_thread;
    return text + (thread.empty() ? "}" : "}, execution_thread=" + quote(thread));
  }

  std::string statement(InstructionId id) {
    const Instruction& instruction = module_[id];
    if (instruction.opcode == Opcode::kPlaceholder) {
      throw Error("the change reaches '" + instruction.name +
                  "', which has an error; mend it first");
    }
    const auto is_nameless = [&](InstructionId operand) { return module_[operand].name.empty(); };
    const auto is_implicit = [&](ComputationId callee) { return module_[callee].is_implicit; };
    if (is_nameless(id) || std::ranges::any_of(instruction.operands, is_nameless) ||
        (instruction.opcode != Opcode::kAsyncStart &&
         std::ranges::any_of(instruction.callees, is_implicit))) {
      expressible_ = false;
    }
    return (module_.is_root(id) ? "ROOT " : "") + print_instruction(module_, id, percent_);
  }

  // Only the part that differs.
  void replace(Span span, std::string_view text) {
    const std::string old = document_.text(span);
    if (old == text) return;
    const auto is_boundary = [](std::string_view s, size_t at) {
      return at == 0 || at == s.size() || s[at] == ' ' || s[at - 1] == ' ' || s[at - 1] == '(';
    };
    size_t head = std::ranges::mismatch(old, text).in1 - old.begin();
    while (!is_boundary(old, head) || !is_boundary(text, head)) --head;
    const size_t room = std::min(old.size(), text.size()) - head;
    size_t tail = 0;
    while (tail < room && old[old.size() - 1 - tail] == text[text.size() - 1 - tail]) ++tail;
    while (tail > 0 && old[old.size() - tail] != ',' && old[old.size() - tail] != ')') --tail;
    edits_.push_back({{span.begin + head, span.end - tail},
                      std::string(text.substr(head, text.size() - head - tail))});
  }

  // With its line, if nothing else is on it. A comment stays.
  void erase(Span span) {
    const LineColumn begin = document_.position_of(span.begin);
    const LineColumn end = document_.position_of(span.end);
    const std::string_view rest = document_.line(end.line).substr(end.column);
    if (indentation(span.begin).size() == begin.column && std::ranges::all_of(rest, is_space)) {
      span = {span.begin - begin.column, document_.line_start(end.line + 1)};
    }
    edits_.push_back({span, ""});
  }

  std::string indentation(size_t offset) const {
    const std::string_view line = document_.line(document_.position_of(offset).line);
    return std::string(line.substr(0, line.find_first_not_of(" \t")));
  }

  // None if code follows on the same line.
  std::optional<size_t> next_line_after(size_t offset) const {
    const LineColumn position = document_.position_of(offset);
    const bool has_next = position.line + 1 < document_.line_count();
    if (!has_next || !Cursor(document_.line(position.line), position.column).at_end()) return {};
    return document_.line_start(position.line + 1);
  }

  size_t start_of_comments_above(size_t offset) const {
    const LineColumn position = document_.position_of(offset);
    if (indentation(offset).size() != position.column) return offset;
    size_t line = position.line;
    // The first line may be the separator between modules.
    while (line > 1 && document_.line(line - 1).starts_with("//")) --line;
    return document_.line_start(line);
  }

  // Keeps the comments ahead of the module.
  TextEdit reprint() const {
    if (!state_.with_errors.empty()) throw Error("the change needs a module without errors");
    const std::string text = document_.text();
    return {{Cursor(text).token_start(), text.size()}, print_module(module_)};
  }

  const Document& document_;
  const Document::State& state_;
  const Module& module_;
  Effects effects_;
  std::string newline_;
  bool percent_ = true;
  bool expressible_ = true;
  std::set<Span> erased_computations_;
  std::vector<TextEdit> edits_;
};

}  // namespace

std::vector<TextEdit> text_edits(const Document& document, const Transaction& transaction) {
  if (!transaction.changed()) return {};
  EffectReader reader(document.module());
  for (const Transaction::Entry& entry : transaction.log()) std::visit(reader, entry);
  return EditWriter(document, std::move(reader.effects)).run();
}

}  // namespace hlod
