#include "ir/document/commented_printing.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "ir/core/unique_names.h"
#include "ir/document/document_state.h"
#include "ir/document/text_edits.h"
#include "ir/syntax/comments.h"
#include "ir/syntax/printer.h"

namespace hlod {
namespace {

// A statement of the source, and the line that it has in the printed text.
struct PrintedStatement {
  size_t source_end, line;
};

std::optional<size_t> printed_offset(const Module& module, const UniqueNames& names,
                                     const Document& printed, const Entry& entry) {
  if (entry.kind == Statement::kModuleHeader) return 0;
  const bool is_live = module.contains(entry.instruction());
  const ComputationId parent = is_live ? module.parent(entry.instruction()) : entry.computation();
  if (!module.contains(parent)) return std::nullopt;
  const ComputationId scope = printed.module().find_computation(names[parent]);
  if (!scope) return std::nullopt;
  const std::optional<Span> span =
      is_live ? printed.span_of(printed.module().find(scope, names[entry.instruction()]))
              : printed.span_of(scope);
  if (!span) return std::nullopt;
  return entry.kind == Statement::kClose ? span->end : span->begin;
}

std::vector<PrintedStatement> printed_statements(const Document& source, const Document& printed) {
  const Document::State& state = source.state();
  const UniqueNames names(source.module());
  std::vector<PrintedStatement> statements;
  size_t base = 0;
  for (SegmentId id = state.tree.at_offset(0); id; id = state.tree.next(id)) {
    for (const Entry& entry : state[id].entries()) {
      const std::optional<size_t> offset = printed_offset(source.module(), names, printed, entry);
      if (offset) statements.push_back({base + entry.span.end, printed.position_of(*offset).line});
    }
    base += state[id].size;
  }
  return statements;
}

}  // namespace

std::string print_with_comments(const Document& document) {
  const std::string source = document.text();
  const size_t first_token = Cursor(source).token_start();
  std::string text = print_module(document.module());
  std::vector<Span> comments = find_comments(source);
  const bool has_preface = !comments.empty() && comments.front().begin < first_token;
  const std::string preface = source.substr(0, has_preface ? first_token : 0);
  std::erase_if(comments, [&](Span comment) { return comment.begin < first_token; });
  if (comments.empty()) return preface + text;

  const Document printed(text);
  const std::vector<PrintedStatement> statements = printed_statements(document, printed);
  std::vector<TextEdit> edits;
  for (const Span span : comments) {
    const std::string comment = source.substr(span.begin, span.end - span.begin);
    const size_t line_begin = document.line_start(document.position_of(span.begin).line);
    const auto owner =
        std::ranges::upper_bound(statements, line_begin, {}, &PrintedStatement::source_end);
    if (owner == statements.end()) {
      edits.push_back({{text.size(), text.size()}, comment + "\n"});
      continue;
    }
    const std::string_view line = printed.line(owner->line);
    const bool is_trailing = owner->source_end <= span.begin && owner->line > 0;
    const size_t at = printed.line_start(owner->line) + (is_trailing ? line.size() : 0);
    const char* indent = line.starts_with(' ') ? "  " : "";
    edits.push_back({{at, at}, is_trailing ? " " + comment : indent + comment + "\n"});
  }
  std::ranges::stable_sort(edits, {}, &TextEdit::span);
  return preface + with_edits(text, edits);
}

}  // namespace hlod
