#pragma once

#include <string_view>
#include <vector>

#include "ir/core/diagnostic.h"
#include "ir/syntax/cursor.h"
#include "ir/syntax/syntax.h"
#include "ir/syntax/text_cache.h"

namespace hlod {

struct ParseCaches {
  TextCache<Shape> shapes;
  TextCache<Attribute> attributes;        // By `key=value`.
  TextCache<Attributes> attribute_lists;  // By all that follows the operands.
};

// Whether nothing that follows could belong to the statement that was read up to here.
inline bool ends_statement(Cursor cursor) { return cursor.at_end() || cursor.peek() == '}'; }

// Parses the statements of one segment. It looks up no names, so its result depends on the text
// alone. After a fault it resumes at the next line that looks like a statement.
class StatementParser {
 public:
  // For the binder. It does not tell where each attribute stands, and so can skip those it knows.
  StatementParser(std::string_view text, ParseCaches& caches, std::vector<Diagnostic>& diagnostics)
      : cursor_(text), caches_(caches), diagnostics_(diagnostics) {}
  // For editors. `base` is added to every span.
  StatementParser(std::string_view text, size_t base, ParseCaches& caches,
                  std::vector<Diagnostic>& diagnostics)
      : cursor_(text),
        base_(base),
        locates_attributes_(true),
        caches_(caches),
        diagnostics_(diagnostics) {}

  bool at_end() { return cursor_.at_end(); }
  void next(Statement& statement);  // Fills an empty one.
  size_t offset() const { return cursor_.offset(); }
  void skip_to(size_t offset) { cursor_.seek(offset); }

 private:
  // statement_parser.cc
  void parse_statement(Statement& statement);
  void parse_module_line(Statement& statement);
  void parse_open(Statement& statement);
  void parse_close(Statement& statement);
  void parse_instruction(Statement& statement);
  void parse_keyword_and_name(Statement& statement, std::string_view keyword);
  void recover(size_t statement_begin, size_t fault);

  // operation_parser.cc
  void parse_operation(Operation& operation, bool is_nested);
  void parse_opcode(Operation& operation);
  void parse_operands(Operation& operation);
  Literal parse_constant(const Shape& shape);
  void parse_operand(OperandSyntax& operand);
  void parse_attributes(Operation& operation);
  void parse_attribute(Operation& operation);
  void parse_value(Operation& operation, Attr key, size_t key_begin);
  void parse_callees(Operation& operation, Attr key);
  void parse_callee(Operation& operation, Attr key);
  void check_against_opcode(Operation& operation) const;
  void nest(auto parse_inner);
  static bool accepts(const Operation& operation, Attr key);

  // unknown_syntax.cc
  void warn_of_unknown_opcode(Span span);
  void warn_of_unknown_parts(const Shape& shape, Span span);
  void keep_as_written(Operation& operation, Span key_span);
  void keep_unknown_attribute(Operation& operation, Span key_span);
  void keep_unknown_value(Operation& operation, Span key_span, const UnknownWord& unknown);

  Span span_of(std::string_view part) const {
    const size_t begin = base_ + (part.data() - cursor_.text().data());
    return {begin, begin + part.size()};
  }
  Span span_since(size_t begin) const { return span_of(cursor_.since(begin)); }
  std::string_view text_of(Span span) const {
    return cursor_.text().substr(span.begin - base_, span.end - span.begin);
  }
  [[noreturn]] void fail(Span span, const std::string& message) const {
    throw SyntaxError({span.begin - base_, span.end - base_}, message);
  }

  Cursor cursor_;
  size_t base_ = 0;
  bool locates_attributes_ = false;
  ParseCaches& caches_;
  std::vector<Diagnostic>& diagnostics_;
  int depth_ = 0;
};

}  // namespace hlod
