#include "ir/syntax/statement_parser.h"

#include <algorithm>

#include "ir/syntax/header_parser.h"
#include "ir/syntax/shape_parser.h"

namespace hlod {
namespace {

// A guess, for recovery only.
bool looks_like_statement(std::string_view line) {
  Cursor cursor(line);
  if (cursor.eat('}')) {
    return cursor.at_end() || (cursor.eat(',') && cursor.eat_word("execution_thread"));
  }
  cursor.eat('%');
  const std::string_view word = cursor.word();
  if (word.empty()) return false;
  if (word == "ROOT" || word == "ENTRY") return true;
  if (cursor.peek() == '=')
    return !attribute_named(word) && cursor.text()[cursor.offset() - 1] == ' ';
  if (cursor.eat('{')) return cursor.at_end();
  return cursor.peek() == '(' && line.find("->") != std::string_view::npos;
}

// Whether a name, with or without `%`, is followed by what only a computation's name can be.
bool at_computation(Cursor cursor) {
  cursor.eat('%');
  return !cursor.word().empty() && (cursor.peek() == '{' || cursor.peek() == '(');
}

}  // namespace

void StatementParser::next(Statement& statement) {
  const size_t begin = cursor_.token_start();
  try {
    parse_statement(statement);
  } catch (const Error& error) {
    const auto* located = dynamic_cast<const SyntaxError*>(&error);
    const Span span = located ? located->span : Span{begin, begin + cursor_.since(begin).size()};
    diagnostics_.push_back({.where = {base_ + span.begin, base_ + span.end},
                            .code = "syntax",
                            .message = error.what()});
    statement.is_broken = true;
    depth_ = 0;
    recover(begin, span.begin);
  }
  statement.span = span_since(begin);
}

void StatementParser::parse_statement(Statement& statement) {
  Cursor ahead = cursor_;
  const std::string_view word = ahead.word();
  if (cursor_.peek() == '}') {
    parse_close(statement);
  } else if (word == "HloModule") {
    parse_module_line(statement);
  } else if (word == "FileNames" && ahead.peek() != '=') {
    statement.kind = Statement::kStackFrames;
    statement.stack_frames = Shared(parse_stack_frame_tables(cursor_));
  } else if (word == "ENTRY" || (word != "ROOT" && at_computation(cursor_))) {
    parse_open(statement);
  } else {
    parse_instruction(statement);
  }
}

void StatementParser::parse_module_line(Statement& statement) {
  statement.kind = Statement::kModuleHeader;
  statement.keyword = span_of(cursor_.word());
  std::vector<Diagnostic> warnings;
  statement.header = Shared(parse_module_header(cursor_, warnings, &caches_.shapes));
  for (Diagnostic& warning : warnings) {
    warning.where = {base_ + warning.where.begin, base_ + warning.where.end};
    diagnostics_.push_back(std::move(warning));
  }
}

void StatementParser::parse_keyword_and_name(Statement& statement, std::string_view keyword) {
  const size_t begin = cursor_.token_start();
  statement.keyword = statement.name = span_since(begin);
  if (cursor_.eat_word(keyword)) statement.keyword = span_since(begin);
  const bool is_expected = cursor_.offset() > begin;
  statement.name =
      span_of(cursor_.name(is_expected ? "a name" : "an instruction or a computation"));
}

void StatementParser::parse_open(Statement& statement) {
  statement.kind = Statement::kOpen;
  parse_keyword_and_name(statement, "ENTRY");
  if (cursor_.peek() == '(') {
    const size_t begin = cursor_.offset();
    Signature signature;
    cursor_.list('(', ')', [&] {
      statement.parameter_names.push_back(span_of(cursor_.name("the name of a parameter")));
      cursor_.eat(':');
      signature.parameters.push_back(parse_shape(cursor_, &caches_.shapes));
    });
    cursor_.expect("->");
    const size_t result_begin = cursor_.token_start();
    signature.result = parse_shape(cursor_, &caches_.shapes);
    statement.result_span = span_since(result_begin);
    statement.signature_span = span_since(begin);
    statement.signature = std::move(signature);
  }
  cursor_.expect('{');
}

void StatementParser::parse_close(Statement& statement) {
  statement.kind = Statement::kClose;
  cursor_.expect('}');
  if (Cursor(cursor_).peek() != ',') return;
  cursor_.expect(',');
  cursor_.expect("execution_thread");
  cursor_.expect('=');
  const std::string thread = unquote(cursor_.quoted());
  statement.execution_thread = thread == "main" ? "" : thread;
}

void StatementParser::parse_instruction(Statement& statement) {
  parse_keyword_and_name(statement, "ROOT");
  // From here on it defines its name, whatever else is wrong with it.
  statement.kind = Statement::kInstruction;
  cursor_.expect('=');
  parse_operation(statement.operation, false);
}

void StatementParser::recover(size_t statement_begin, size_t fault) {
  const std::string_view text = cursor_.text();
  // The token at fault may itself start the next statement.
  size_t at = std::clamp(fault, statement_begin, text.size());
  while (at > statement_begin && is_space(text[at - 1])) --at;
  size_t end_of_code = at = find_line_end(text, at);
  while (at < text.size()) {
    const size_t end = find_line_end(text, at + 1);
    const std::string_view line = text.substr(at, end - at);
    if (looks_like_statement(line)) break;
    if (!Cursor(line).at_end()) end_of_code = end;
    at = end;
  }
  cursor_.seek(end_of_code);
}

}  // namespace hlod
