// The right-hand side of an instruction: shape, opcode, operands and attributes.

#include <algorithm>
#include <array>

#include "ir/core/limits.h"
#include "ir/syntax/attribute_parser.h"
#include "ir/syntax/literal_text.h"
#include "ir/syntax/shape_parser.h"
#include "ir/syntax/statement_parser.h"

namespace hlod {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;
constexpr auto kNamedComparisons = std::to_array<Spelling>({
    {"equal-to", "EQ"},
    {"not-equal-to", "NE"},
    {"less-than", "LT"},
    {"less-than-or-equal-to", "LE"},
    {"greater-than", "GT"},
    {"greater-than-or-equal-to", "GE"},
});

constexpr auto kAsyncSuffixes = std::to_array<std::pair<std::string_view, Opcode>>({
    {"-start", Opcode::kAsyncStart},
    {"-update", Opcode::kAsyncUpdate},
    {"-done", Opcode::kAsyncDone},
});

bool has_attribute(const Operation& operation, Attr key) {
  return std::ranges::count(operation.attributes, key, &AttributeSyntax::key) > 0;
}

// The opcode whose arity and attributes the text must have.
Opcode written_opcode(const Operation& operation) {
  const Opcode opcode = operation.instruction.opcode;
  return opcode == Opcode::kAsyncStart ? operation.wrapped_opcode.value_or(opcode) : opcode;
}

bool is_second_callee(const CalleeSyntax& callee) {
  return callee.key == Attr::kCondition || callee.key == Attr::kFalseComputation ||
         callee.key == Attr::kScatter;
}

// Where the value at `begin` seems to end, if a comma or the end of the line follows it. Only
// what parsed to just that point is ever cached, so a wrong guess costs a miss and no more.
size_t guess_value_end(std::string_view text, size_t begin) {
  const bool is_braced = begin < text.size() && text[begin] == '{';
  size_t end = begin;
  if (is_braced) {
    end = text.find('}', begin) + 1;
  } else {
    end = find_name_end(text, begin);
  }
  const bool is_delimited = end < text.size() && (text[end] == ',' || is_line_end(text[end]));
  return end > begin && is_delimited ? end : begin;
}

// Looks ahead with a copy, so that a comment after a statement does not become part of it.
bool has_comma(Cursor cursor) { return cursor.peek() == ','; }

// The rest of the line, if that is short and nothing after it can belong to the statement.
std::string_view last_line_of_statement(const Cursor& cursor) {
  constexpr size_t kLongest = 1000;
  const std::string_view text = cursor.text();
  const size_t begin = cursor.offset();
  const size_t end = find_line_end(text.substr(0, begin + kLongest), begin);
  const bool is_last = end < begin + kLongest && ends_statement(Cursor(text, end));
  return is_last ? text.substr(begin, end - begin) : "";
}

}  // namespace

bool StatementParser::accepts(const Operation& operation, Attr key) {
  const Opcode opcode = operation.instruction.opcode;
  if (is_common_attribute(key)) return true;
  if (!operation.wrapped_opcode) return info(opcode).has_attribute(key);
  return info(*operation.wrapped_opcode).has_attribute(key) ||
         (key != Attr::kCalls && info(opcode).has_attribute(key));
}

void StatementParser::nest(auto parse_inner) {
  if (++depth_ > limits::kNesting) {
    cursor_.fail("instructions nest more than " + std::to_string(limits::kNesting) + " deep");
  }
  parse_inner();
  --depth_;
}

void StatementParser::parse_operation(Operation& operation, bool is_nested) {
  const size_t begin = cursor_.token_start();
  if (at_shape(cursor_)) operation.instruction.shape = parse_shape(cursor_, &caches_.shapes);
  operation.shape_span = span_since(begin);
  if (operation.instruction.shape.has_unrecognized_part()) {
    warn_of_unknown_parts(operation.instruction.shape, operation.shape_span);
  }
  parse_opcode(operation);
  parse_operands(operation);
  if (!is_nested && has_comma(cursor_)) parse_attributes(operation);
  check_against_opcode(operation);
}

void StatementParser::parse_attributes(Operation& operation) {
  Attributes& attributes = operation.instruction.attributes;
  const size_t begin = cursor_.offset();
  const std::string_view text =
      locates_attributes_ || !attributes.empty() ? "" : last_line_of_statement(cursor_);
  const auto is_accepted = [&](const Attribute& each) { return accepts(operation, each.key()); };
  if (const Attributes* known = caches_.attribute_lists.find(text);
      known != nullptr && std::ranges::all_of(*known, is_accepted)) {
    attributes = *known;
    return cursor_.seek(begin + text.size());
  }
  do {
    cursor_.expect(',');
    parse_attribute(operation);
  } while (has_comma(cursor_));
  if (operation.callees.size() > 1) {
    std::stable_partition(operation.callees.begin(), operation.callees.end(),
                          std::not_fn(is_second_callee));
  }
  const auto is_plain = [](const AttributeSyntax& each) { return each.key < Attr::kBody; };
  if (cursor_.offset() == begin + text.size() &&
      std::ranges::all_of(operation.attributes, is_plain)) {
    caches_.attribute_lists.insert(text, attributes);
  }
}

void StatementParser::parse_opcode(Operation& operation) {
  Instruction& instruction = operation.instruction;
  const std::string_view name =
      cursor_.expect_word(instruction.shape.is_unknown() ? "a shape" : "an opcode");
  operation.opcode_span = span_of(name);
  if (const auto opcode = opcode_named(name)) {
    instruction.opcode = *opcode;
    return;
  }
  for (const auto& [suffix, opcode] : kAsyncSuffixes) {
    if (!name.ends_with(suffix)) continue;
    operation.wrapped_opcode = opcode_named(name.substr(0, name.size() - suffix.size()));
    instruction.opcode = opcode;
    if (operation.wrapped_opcode) return;
  }
  if (const auto* old = std::ranges::find(kNamedComparisons, name, &Spelling::first);
      old != kNamedComparisons.end()) {
    instruction.opcode = Opcode::kCompare;
    instruction.attributes.set(hlod::parse_attribute(old->second, Attr::kDirection));
    diagnostics_.push_back({.where = operation.opcode_span,
                            .severity = Severity::kWarning,
                            .code = "legacy",
                            .message = "'" + std::string(name) +
                                       "' is older HLO; today it is compare with direction=" +
                                       std::string(old->second)});
    return;
  }
  if (cursor_.peek() != '(') cursor_.fail_expected("'('");
  instruction.opcode = Opcode::kOpaque;
  instruction.attributes.set(Attribute(Attr::kOpaqueOpcode, std::string(name)));
  warn_of_unknown_opcode(operation.opcode_span);
}

void StatementParser::parse_operands(Operation& operation) {
  Instruction& instruction = operation.instruction;
  const size_t begin = cursor_.token_start();
  operation.operands_span = span_since(begin);
  const Opcode opcode = instruction.opcode;
  if (opcode != Opcode::kParameter && opcode != Opcode::kConstant) {
    cursor_.list('(', ')', [&] { parse_operand(operation.operands.emplace_back()); });
  } else if (instruction.shape.is_unknown()) {
    fail(operation.opcode_span, "a " + std::string(name_of(opcode)) + " needs a shape before it");
  } else if (opcode == Opcode::kConstant) {
    cursor_.expect('(');
    instruction.literal = Shared(parse_constant(instruction.shape));
    cursor_.expect(')');
  } else {
    cursor_.expect('(');
    const size_t number_begin = cursor_.token_start();
    const int64_t number = cursor_.integer();
    if (number < 0 || number > INT32_MAX) {
      cursor_.fail(number_begin, "this parameter number is out of range");
    }
    instruction.parameter_number = static_cast<int32_t>(number);
    cursor_.expect(')');
  }
  operation.operands_span = span_since(begin);
}

Literal StatementParser::parse_constant(const Shape& shape) {
  const size_t begin = cursor_.token_start();
  if (shape.rank() == 0 || cursor_.peek() == '{' || shape.element_count() == 0 ||
      shape.has_unbounded_dimension()) {
    return parse_literal(cursor_, shape);
  }
  Literal literal = parse_unbraced_literal(cursor_, shape);
  if (shape.element_count() > 1) {
    diagnostics_.push_back({.where = span_since(begin),
                            .severity = Severity::kWarning,
                            .code = "partial-constant",
                            .message = "this sets the first element only, and the others are "
                                       "zero; to fill an array, broadcast a scalar"});
  }
  return literal;
}

void StatementParser::parse_operand(OperandSyntax& operand) {
  const size_t begin = cursor_.token_start();
  const bool is_plain = cursor_.peek() == '%';
  if (!is_plain && at_shape(cursor_)) operand.shape = parse_shape(cursor_, &caches_.shapes);
  operand.name = span_of(cursor_.name("an operand"));
  while (cursor_.peek_raw() == '#' && cursor_.eat('#')) {
    operand.tuple_index.push_back(cursor_.integer());
  }
  if (is_plain || cursor_.peek() != '(') return;
  operand = {};
  cursor_.seek(begin);
  nest([&] { parse_operation(operand.nested.emplace_back(), true); });
}

void StatementParser::parse_attribute(Operation& operation) {
  const size_t key_begin = cursor_.token_start();
  const std::string_view name = cursor_.expect_word("an attribute");
  const Span key_span = span_of(name);
  cursor_.expect('=');
  const size_t value_begin = cursor_.token_start();
  Attr key = attribute_named(name).value_or(Attr::kUnknown);
  if (key == Attr::kUnknown || !accepts(operation, key)) {
    // Of an unknown opcode we cannot read even a familiar attribute, but its callees must live.
    if (operation.instruction.opcode == Opcode::kOpaque && names_callees(key)) {
      parse_callees(operation, key);
      cursor_.seek(value_begin);
    }
    keep_unknown_attribute(operation, key_span);
    key = Attr::kUnknown;
  } else if (has_attribute(operation, key)) {
    fail(key_span, "the attribute '" + std::string(name) + "' is given twice");
  } else if (key == Attr::kControlPredecessors) {
    cursor_.list('{', '}', [&] {
      operation.control_predecessors.push_back(span_of(cursor_.name("an instruction's name")));
    });
  } else if (names_callees(key)) {
    parse_callees(operation, key);
  } else {
    try {
      parse_value(operation, key, key_begin);
    } catch (const UnknownWord& unknown) {
      cursor_.seek(value_begin);
      keep_unknown_value(operation, key_span, unknown);
    }
  }
  operation.attributes.push_back({key, key_span, span_since(value_begin)});
}

void StatementParser::parse_value(Operation& operation, Attr key, size_t key_begin) {
  const size_t end = guess_value_end(cursor_.text(), cursor_.offset());
  const std::string_view text = cursor_.text().substr(key_begin, end - key_begin);
  const bool cacheable = end > cursor_.offset();
  if (const Attribute* known = cacheable ? caches_.attributes.find(text) : nullptr) {
    cursor_.seek(end);
    operation.instruction.attributes.set(*known);
    return;
  }
  const Attribute attribute = hlod::parse_attribute(cursor_, key);
  if (cacheable && key_begin + cursor_.since(key_begin).size() == end) {
    caches_.attributes.insert(text, attribute);
  }
  operation.instruction.attributes.set(attribute);
}

void StatementParser::parse_callees(Operation& operation, Attr key) {
  if (lists_callees(key)) {
    cursor_.list('{', '}', [&] { parse_callee(operation, key); });
  } else {
    parse_callee(operation, key);
  }
}

void StatementParser::parse_callee(Operation& operation, Attr key) {
  const size_t begin = cursor_.token_start();
  if (!cursor_.eat('{')) {
    operation.callees.push_back({key, span_of(cursor_.name("a computation's name"))});
    return;
  }
  CalleeSyntax callee{key, span_since(begin)};
  nest([&] {
    do {
      Statement& statement = callee.body.emplace_back();
      const size_t statement_begin = cursor_.token_start();
      parse_instruction(statement);
      statement.span = span_since(statement_begin);
    } while (!cursor_.eat('}'));
  });
  operation.callees.push_back(std::move(callee));
}

void StatementParser::check_against_opcode(Operation& operation) const {
  const Opcode opcode = written_opcode(operation);
  const OpcodeInfo& row = info(opcode);
  const auto refuse = [&](const std::string& why) {
    fail(operation.opcode_span, std::string(text_of(operation.opcode_span)) + " " + why);
  };
  if (opcode != operation.instruction.opcode &&
      (opcode == Opcode::kParameter || opcode == Opcode::kConstant ||
       opcode == Opcode::kAsyncStart)) {
    refuse("is not an operation that can run asynchronously");
  }
  // What starts asynchronously may get its other operands from an update.
  const bool is_wrapped = opcode != operation.instruction.opcode;
  const int64_t missing = row.arity - std::ssize(operation.operands);
  if (row.arity != OpcodeInfo::kVariadic && (missing < 0 || (missing > 0 && !is_wrapped))) {
    refuse("takes " + std::to_string(row.arity) + (row.arity == 1 ? " operand" : " operands") +
           ", but has " + std::to_string(operation.operands.size()));
  }
  if (continues_async(opcode)) {
    if (operation.operands.empty()) refuse("needs the operation that it continues as an operand");
    operation.callees.clear();  // They repeat the start's.
    return;
  }
  for (const AttributeRule& rule : row.attributes) {
    if (rule.required && !has_attribute(operation, rule.key) &&
        !operation.instruction.attributes.has(rule.key)) {
      refuse("needs the attribute '" + std::string(name_of(rule.key)) + "'");
    }
  }
  if (opcode == Opcode::kConvolution && !is_wrapped && operation.operands.size() < 2) {
    refuse("needs an input and a kernel");
  }
  if (opcode == Opcode::kConditional) {
    const bool has_list = has_attribute(operation, Attr::kBranchComputations);
    if (has_attribute(operation, Attr::kTrueComputation) == has_list ||
        has_attribute(operation, Attr::kFalseComputation) == has_list ||
        operation.callees.empty()) {
      refuse("needs either true_computation and false_computation, or branch_computations");
    }
  }
}

}  // namespace hlod
