// The text of one module and its IR, kept in step.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/core/diagnostic.h"
#include "ir/core/module.h"
#include "ir/syntax/syntax.h"

namespace hlod {

// From zero. The column counts bytes. Lines end at \n, \r\n or \r.
struct LineColumn {
  size_t line = 0, column = 0;
  friend auto operator<=>(const LineColumn&, const LineColumn&) = default;
};

// A statement where it stands. Its spans, like all here, are offsets into the document.
struct LocatedStatement {
  Statement syntax;
  InstructionId instruction;  // Of an instruction that is in a computation.
  ComputationId computation;  // The one that it opens, closes or is in.
};

class Document {
 public:
  // Never fails: what is broken becomes a placeholder and a diagnostic.
  explicit Document(std::string text);
  ~Document();

  const Module& module() const;
  // For passes. Undo their changes before the next `replace`, or use the text no more.
  Module& module();

  // Reparses what the edit damaged. Throws Error, changing nothing, if the span is out of bounds.
  void replace(Span span, std::string_view text);

  size_t size() const;
  size_t line_count() const;
  std::string text() const;
  std::string text(Span span) const;
  // Without its end. Valid until the next edit.
  std::string_view line(size_t number) const;
  size_t line_start(size_t number) const;
  LineColumn position_of(size_t offset) const;

  // The parser's own, in order.
  std::vector<Diagnostic> diagnostics() const;
  Span locate(const Anchor& anchor) const;
  Diagnostic locate(const Fault& fault) const;

  // Syntax is not stored: these parse the statements again.
  std::optional<LocatedStatement> statement_at(size_t offset) const;
  std::vector<LocatedStatement> statements_in(Span span) const;  // Those that touch it.
  // These two parse nothing. An instruction's span includes `ROOT`; a computation's runs from its
  // header to its brace. None for what has no statement of its own.
  std::optional<Span> span_of(InstructionId id) const;
  std::optional<Span> span_of(ComputationId id) const;
  // The instruction whose name is defined at `offset`, and where: quick however long it is.
  std::optional<std::pair<InstructionId, Span>> definition_at(size_t offset) const;
  std::optional<Span> name_span_of(InstructionId id) const;

  // Totals so far.
  struct Work {
    uint64_t bytes_parsed = 0, statements_parsed = 0;
  };
  Work work() const;

  struct State;
  const State& state() const { return *state_; }  // For the rest of ir/document.

 private:
  std::unique_ptr<State> state_;
};

}  // namespace hlod
