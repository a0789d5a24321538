#include "daemon/lsp/mentions.h"

#include <algorithm>

#include "daemon/lsp/tokens.h"

namespace hlod {
namespace {

class MentionFinder {
 public:
  MentionFinder(const Document& document, const LocatedStatement& located)
      : module_(document.module()), located_(located), text_(document.text(located.syntax.span)) {}

  std::vector<Mention> run() {
    const Statement& statement = located_.syntax;
    if (!located_.computation) return {};
    if (statement.kind == Statement::kOpen) visit_header(statement);
    if (located_.instruction) visit(statement, located_.instruction);
    if (located_.instruction && statement.is_broken) visit_unparsed_rest();
    std::ranges::sort(found_, {}, &Mention::span);
    return std::move(found_);
  }

 private:
  size_t base() const { return located_.syntax.span.begin; }

  std::string_view text(Span span) const {
    if (span.begin == span.end || span.begin - base() > text_.size()) return {};
    return std::string_view(text_).substr(span.begin - base(), span.end - span.begin);
  }

  void add(Symbol symbol, Span span, bool declares = false) {
    if (symbol && !text(span).empty()) {
      found_.push_back({symbol, span, declares, located_.computation});
    }
  }
  void add_operand(Span span, ComputationId scope) { add({module_.find(scope, text(span))}, span); }
  void add_callee(Span span) { add({.computation = module_.find_computation(text(span))}, span); }

  void visit_header(const Statement& header) {
    add({.computation = located_.computation}, header.name, true);
    int64_t number = 0;
    for (const Span name : header.parameter_names) {
      const InstructionId id = module_.parameter(located_.computation, number++);
      if (id && module_[id].name == text(name)) add({id}, name, true);
    }
  }

  void visit(const Statement& statement, InstructionId id) {
    if (!id) return;
    add({id}, statement.name, true);
    visit_operands(statement.operation, module_.parent(id));
    visit_callees(statement.operation, id);
    for (const Span name : statement.operation.control_predecessors) {
      add_operand(name, module_.parent(id));
    }
  }

  void visit_operands(const Operation& operation, ComputationId scope) {
    for (const OperandSyntax& operand : operation.operands) {
      operand.nested.empty() ? add_operand(operand.name, scope)
                             : visit_operands(operand.nested.front(), scope);
    }
  }

  void visit_callees(const Operation& operation, InstructionId id) {
    const bool is_wrapped = operation.wrapped_opcode && module_[id].opcode == Opcode::kAsyncStart;
    const auto& callees = module_[is_wrapped ? module_[module_[id].callees[0]].root : id].callees;
    const auto* body = callees.begin();
    for (const CalleeSyntax& callee : operation.callees) {
      if (callee.body.empty()) {
        add_callee(callee.name);
        continue;
      }
      body = std::find_if(body, callees.end(), [&](auto c) { return module_[c].is_implicit; });
      if (body == callees.end()) continue;
      for (const Statement& inner : callee.body) {
        visit(inner, module_.find(*body, text(inner.name)));
      }
      ++body;
    }
    // The later steps of an asynchronous chain repeat the start's callee, and have no edge to it.
    for (const AttributeSyntax& attribute : operation.attributes) {
      if (attribute.key != Attr::kCalls || !operation.callees.empty()) continue;
      Span name = attribute.value_span;
      if (text(name).starts_with('%')) ++name.begin;
      add_callee(name);
    }
  }

  // Past the fault, only a `%` tells a name from any other word.
  void visit_unparsed_rest() {
    size_t parsed = base();
    for (const Mention& mention : found_) parsed = std::max(parsed, mention.span.end);
    std::string_view word;
    bool names_computations = false;
    for (const Token& token : tokens_of(text_)) {
      if (token.is('=')) {
        names_computations = names_callees(attribute_named(word).value_or(Attr::kUnknown));
      }
      word = token.text;
      const size_t begin = base() + (word.data() - text_.data());
      if (token.kind != Token::kName || begin < parsed) continue;
      const Span name{begin + 1, begin + word.size()};
      names_computations ? add_callee(name) : add_operand(name, located_.computation);
    }
  }

  const Module& module_;
  const LocatedStatement& located_;
  const std::string text_;
  std::vector<Mention> found_;
};

std::vector<InstructionId> referring_instructions(const Module& module, Symbol symbol) {
  std::vector<InstructionId> found;
  if (const InstructionId id = symbol.instruction) {
    found.assign(module.control_successors(id).begin(), module.control_successors(id).end());
    for (const Use use : module.uses(id)) found.push_back(use.user);
    return found;
  }
  for (const Use use : module.callers(symbol.computation)) found.push_back(use.user);
  for (size_t i = 0; i < found.size(); ++i) {
    const Opcode opcode = module[found[i]].opcode;
    if (opcode != Opcode::kAsyncStart && opcode != Opcode::kAsyncUpdate) continue;
    for (const Use use : module.uses(found[i])) {
      if (continues_async(module[use.user].opcode)) found.push_back(use.user);
    }
  }
  return found;
}

}  // namespace

std::string name_of(const Module& module, Symbol symbol) {
  return symbol.instruction ? module[symbol.instruction].name.str()
                            : module[symbol.computation].name;
}

Span definition_of(const Document& document, Symbol symbol) {
  return document.locate(
      Anchor{.instruction = symbol.instruction, .computation = symbol.computation});
}

std::vector<Mention> mentions_in(const Document& document, const LocatedStatement& statement) {
  return MentionFinder(document, statement).run();
}

size_t use_count(const Module& module, Symbol symbol) {
  return symbol.instruction ? module.uses(symbol.instruction).size()
                            : module.callers(symbol.computation).size();
}

std::vector<Mention> mentions_of(Call& call, const Document& document, Symbol symbol) {
  const Module& module = document.module();
  if (use_count(module, symbol) > kManyMentions) call.run_in_background();
  std::vector<size_t> offsets = {definition_of(document, symbol).begin};
  for (const InstructionId id : referring_instructions(module, symbol)) {
    call.checkpoint();
    offsets.push_back(definition_of(document, {id}).begin);
  }
  if (const InstructionId id = symbol.instruction; id && module[id].opcode == Opcode::kParameter) {
    offsets.push_back(definition_of(document, {.computation = module.parent(id)}).begin);
  }
  // A broken statement may have no edge to what it names.
  for (const Diagnostic& diagnostic : document.diagnostics()) {
    if (diagnostic.severity != Severity::kError) continue;
    offsets.push_back(diagnostic.where.begin);
    // A fault may be found only at the first token after its statement.
    const auto [line, column] = document.position_of(diagnostic.where.begin);
    if (line > 0) offsets.push_back(document.line_start(line - 1) + document.line(line - 1).size());
  }
  std::vector<Mention> mentions;
  for_each_statement(document, std::move(offsets), [&](const LocatedStatement& statement) {
    call.checkpoint();
    for (const Mention& mention : mentions_in(document, statement)) {
      if (mention.symbol == symbol) mentions.push_back(mention);
    }
  });
  return mentions;
}

std::optional<Mention> mention_at(const Document& document, size_t offset) {
  if (const auto definition = document.definition_at(offset)) {
    const auto [id, span] = *definition;
    return Mention{{id}, span, true, document.module().parent(id)};
  }
  const std::optional<LocatedStatement> statement = document.statement_at(offset);
  if (!statement) return std::nullopt;
  if (document.text({offset, offset + 1}) == "%") ++offset;
  for (const Mention& mention : mentions_in(document, *statement)) {
    if (mention.span.begin <= offset && offset <= mention.span.end) return mention;
  }
  return std::nullopt;
}

void for_each_statement(const Document& document, std::vector<size_t> offsets,
                        const std::function<void(const LocatedStatement&)>& visit) {
  std::ranges::sort(offsets);
  size_t unvisited = 0;
  for (const size_t offset : offsets) {
    if (offset < unvisited) continue;
    const std::optional<LocatedStatement> statement = document.statement_at(offset);
    if (!statement || statement->syntax.span.begin < unvisited) continue;
    visit(*statement);
    unvisited = statement->syntax.span.end;
  }
}

void for_each_operation(const Operation& operation,
                        const std::function<void(const Operation&)>& visit) {
  visit(operation);
  for (const OperandSyntax& operand : operation.operands) {
    for (const Operation& nested : operand.nested) for_each_operation(nested, visit);
  }
  for (const CalleeSyntax& callee : operation.callees) {
    for (const Statement& inner : callee.body) for_each_operation(inner.operation, visit);
  }
}

}  // namespace hlod
