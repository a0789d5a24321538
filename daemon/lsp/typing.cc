#include "daemon/lsp/typing.h"

#include <algorithm>

#include "daemon/lsp/tokens.h"
#include "ir/syntax/cursor.h"

namespace hlod {
namespace {

constexpr size_t kLongestWord = 1024;
// An unfinished statement is looked for this far back, over white space and comments.
constexpr size_t kLongestGap = 4096;

std::optional<LocatedStatement> statement_before(const Document& document, size_t offset) {
  for (const size_t gap : {size_t{0}, size_t{16}, kLongestGap}) {
    auto statements = document.statements_in({offset - std::min(offset, gap), offset});
    std::erase_if(statements, [&](const auto& s) { return s.syntax.span.begin >= offset; });
    if (!statements.empty()) return std::move(statements.back());
  }
  return std::nullopt;
}

// Follows the brackets of a statement, a token at a time.
class Reader {
 public:
  void read(const Token& token) {
    if (token.kind == Token::kComment) return;
    if (token.is('(') || token.is('[') || token.is('{')) {
      open(token);
    } else if (token.is(')') || token.is(']') || token.is('}')) {
      if (!brackets_.empty()) brackets_.pop_back();
    } else if (token.is(',')) {
      brackets_.empty() ? void(key_ = Attr::kUnknown) : void(++brackets_.back().commas);
    } else if (token.is('=') && brackets_.empty()) {
      if (!opcode_.empty()) key_ = attribute_named(last_.text).value_or(Attr::kUnknown);
      is_past_name_ = true;
    }
    last_ = token;
  }

  void describe(Typing& typing) const {
    typing.slot = slot();
    typing.attribute = key_;
    const auto call = std::find_if(brackets_.rbegin(), brackets_.rend(),
                                   [](const Bracket& bracket) { return !bracket.opcode.empty(); });
    typing.past_operands = call == brackets_.rend();
    typing.opcode = typing.past_operands ? opcode_ : call->opcode;
    if (!typing.past_operands) typing.operand = call->commas;
  }

 private:
  struct Bracket {
    std::string_view opcode;  // If it holds operands.
    size_t commas = 0;
  };

  void open(const Token& token) {
    const bool may_be_call =
        brackets_.empty() ? is_past_name_ && opcode_.empty() : !brackets_.back().opcode.empty();
    // `b(` starts a buffer's shape.
    const bool is_call =
        may_be_call && token.is('(') && last_.kind == Token::kWord && last_.text != "b";
    if (is_call && brackets_.empty()) opcode_ = last_.text;
    brackets_.push_back({is_call ? last_.text : ""});
  }

  Typing::Slot slot() const {
    if (!is_past_name_) return Typing::kNothing;
    if (!brackets_.empty()) return slot_in_brackets();
    if (opcode_.empty()) return last_.is('=') ? Typing::kShapeOrOpcode : Typing::kOpcode;
    if (last_.is(',')) return Typing::kAttribute;
    return last_.is('=') && names_callees(key_) && !lists_callees(key_) ? Typing::kCallee
                                                                        : Typing::kNothing;
  }

  Typing::Slot slot_in_brackets() const {
    if (const std::string_view opcode = brackets_.back().opcode; !opcode.empty()) {
      return opcode == "constant" || opcode == "parameter" ? Typing::kNothing : Typing::kOperand;
    }
    if (brackets_.size() > 1) return Typing::kNothing;
    if (key_ == Attr::kControlPredecessors) return Typing::kOperand;
    return lists_callees(key_) ? Typing::kCallee : Typing::kNothing;
  }

  Token last_{Token::kComment};
  std::vector<Bracket> brackets_;
  bool is_past_name_ = false;
  std::string_view opcode_;
  Attr key_ = Attr::kUnknown;
};

size_t end_of_word(const Document& document, size_t offset) {
  const std::string rest = document.text({offset, offset + kLongestWord});
  return offset + (std::ranges::find_if_not(rest, is_name_part) - rest.begin());
}

}  // namespace

Typing typing_at(const Document& document, size_t offset) {
  const std::optional<LocatedStatement> statement = statement_before(document, offset);
  if (!statement || !statement->instruction) return {};
  const Statement& syntax = statement->syntax;
  const std::string text = document.text({syntax.span.begin, offset});
  std::vector<Token> tokens = tokens_of(text);
  if (tokens.empty() || tokens.back().is_open) return {};

  Typing typing{.word = {offset, offset}, .instruction = statement->instruction};
  if (const Token last = tokens.back();
      (last.kind == Token::kWord || last.kind == Token::kName) && !is_space(text.back())) {
    typing.prefix = last.text;
    tokens.pop_back();
  }
  const bool is_before_percent =
      typing.prefix.empty() && document.text({offset, offset + 1}) == "%";
  typing.word = {offset - typing.prefix.size(),
                 end_of_word(document, offset + (is_before_percent ? 1 : 0))};
  typing.uses_percent =
      syntax.name.begin > 0 && document.text({syntax.name.begin - 1, syntax.name.begin}) == "%";
  for (const AttributeSyntax& attribute : syntax.operation.attributes) {
    if (attribute.key_span.begin != typing.word.begin) typing.attributes.push_back(attribute.key);
  }
  Reader reader;
  for (const Token& token : tokens) reader.read(token);
  reader.describe(typing);
  return typing;
}

std::optional<Opcode> opcode_spelt(std::string_view spelling) {
  constexpr std::string_view kStart = "-start";
  const std::optional<Opcode> opcode = opcode_named(spelling);
  if (opcode || !spelling.ends_with(kStart)) return opcode;
  return opcode_named(spelling.substr(0, spelling.size() - kStart.size()));
}

}  // namespace hlod
