// What a newer XLA may have written: the parser keeps it, and warns. Each warning's span is the
// unknown word, by which a document tells repeats.

#include <absl/strings/str_format.h>

#include <string>
#include <utility>

#include "ir/syntax/attributes/values.h"
#include "ir/syntax/statement_parser.h"
#include "support/suggest.h"

namespace hlod {
namespace {

Diagnostic unknown_word_warning(Span span, std::string code, const std::string& message,
                                const Suggester& suggester) {
  return {.where = span,
          .severity = Severity::kWarning,
          .code = std::move(code),
          .message = message + suggester.hint(),
          .fix = suggester.best()};
}

}  // namespace

void StatementParser::warn_of_unknown_opcode(Span span) {
  Suggester suggester(text_of(span));
  for (int i = 0; i < static_cast<int>(Opcode::kTupleSelect); ++i) {
    suggester.consider(name_of(static_cast<Opcode>(i)));
  }
  diagnostics_.push_back(unknown_word_warning(
      span, "unknown-opcode", absl::StrFormat("unknown opcode '%s'", text_of(span)), suggester));
}

// A tuple's arrays come from instructions of their own, but for a parameter's or a call's. The
// first is enough here, which keeps a wide tuple to one warning.
void StatementParser::warn_of_unknown_parts(const Shape& shape, Span span) {
  if (shape.is_buffer()) return warn_of_unknown_parts(shape.buffer_contents(), span);
  for (const Shape& element : shape.elements()) {
    if (element.has_unrecognized_part()) return warn_of_unknown_parts(element, span);
  }
  const std::string& notes = shape.layout().unknown_annotations;
  const std::string word =
      shape.is_unrecognized() ? shape.type_name() : notes.substr(0, find_name_end(notes, 0));
  const size_t at = text_of(span).find(word + (shape.is_unrecognized() ? '[' : '('));
  if (at != std::string_view::npos) span = {span.begin + at, span.begin + at + word.size()};
  Suggester suggester(word);
  if (!shape.is_unrecognized()) {
    return diagnostics_.push_back(unknown_word_warning(
        span, "unknown-layout", "unknown annotation '" + word + "' of a layout", suggester));
  }
  for (int i = 1; i <= static_cast<int>(ElementType::kOpaque); ++i) {
    suggester.consider(name_of(static_cast<ElementType>(i)));
  }
  diagnostics_.push_back(
      unknown_word_warning(span, "unknown-type",
                           absl::StrFormat("unknown element type '%s', counted as %d bits wide",
                                           word, bit_width(shape.storage().type())),
                           suggester));
}

void StatementParser::keep_as_written(Operation& operation, Span key_span) {
  const std::string value = attribute_text::with_plain_line_ends(cursor_.raw_value());
  operation.instruction.attributes.set(
      Attribute(Attr::kUnknown, std::string(text_of(key_span)) + "=" + value));
}

void StatementParser::keep_unknown_attribute(Operation& operation, Span key_span) {
  keep_as_written(operation, key_span);
  if (operation.instruction.opcode == Opcode::kOpaque) return;
  Suggester suggester(text_of(key_span));
  for (int i = 0; i < static_cast<int>(Attr::kOpaqueOpcode); ++i) {
    if (accepts(operation, static_cast<Attr>(i))) suggester.consider(name_of(static_cast<Attr>(i)));
  }
  diagnostics_.push_back(
      unknown_word_warning(key_span, "unknown-attribute",
                           absl::StrFormat("unknown attribute '%s' of %s", text_of(key_span),
                                           text_of(operation.opcode_span)),
                           suggester));
}

void StatementParser::keep_unknown_value(Operation& operation, Span key_span,
                                         const UnknownWord& unknown) {
  keep_as_written(operation, key_span);
  diagnostics_.push_back({.where = {base_ + unknown.span.begin, base_ + unknown.span.end},
                          .severity = Severity::kWarning,
                          .code = "unknown-value",
                          .message = absl::StrFormat("%s: %s", text_of(key_span), unknown.what()),
                          .fix = unknown.suggestion});
}

}  // namespace hlod
