// What a grammar cannot tell: which word is a computation, a parameter, an opcode or an attribute.
#include <algorithm>
#include <array>
#include <string_view>

#include "daemon/lsp/features.h"
#include "daemon/lsp/mentions.h"
#include "daemon/lsp/session.h"
#include "daemon/lsp/view.h"

namespace hlod {
namespace {

// Both are in the order of the legend.
enum class Type : uint8_t { kFunction, kParameter, kVariable, kKeyword, kProperty, kModifier };
enum Modifier : uint8_t { kDeclaration = 1, kReadonly = 2 };

constexpr auto kTypeNames = std::to_array<std::string_view>(
    {"function", "parameter", "variable", "keyword", "property", "modifier"});

std::array<bool, kTypeNames.size()> types_known_to(const Session& session) {
  const Session::Path types = {"textDocument", "semanticTokens", "tokenTypes"};
  std::array<bool, kTypeNames.size()> known{};
  std::ranges::transform(kTypeNames, known.begin(), [&](std::string_view name) {
    return !session.capability(types) || session.lists(types, name);
  });
  return known;
}

Json legend() {
  return Json::Object{{"tokenTypes", Json::Array(kTypeNames.begin(), kTypeNames.end())},
                      {"tokenModifiers", Json::Array{"declaration", "readonly"}}};
}

struct SemanticToken {
  Span span;
  Type type;
  int modifiers = 0;
};

SemanticToken token_for(const Module& module, const Mention& mention) {
  const int declaration = mention.declares ? kDeclaration : 0;
  if (mention.symbol.computation) return {mention.span, Type::kFunction, declaration};
  const Opcode opcode = module[mention.symbol.instruction].opcode;
  return {mention.span, opcode == Opcode::kParameter ? Type::kParameter : Type::kVariable,
          declaration | (opcode == Opcode::kConstant ? kReadonly : 0)};
}

std::vector<SemanticToken> tokens_in(Call& call, const Excerpt& excerpt) {
  std::vector<SemanticToken> tokens;
  for (const LocatedStatement& statement : statements_of(call, excerpt)) {
    call.checkpoint();
    tokens.push_back({statement.syntax.keyword, Type::kModifier});
    for (const Mention& mention : mentions_in(excerpt.document(), statement)) {
      tokens.push_back(token_for(excerpt.module(), mention));
    }
    for_each_operation(statement.syntax.operation, [&](const Operation& operation) {
      tokens.push_back({operation.opcode_span, Type::kKeyword});
      for (const AttributeSyntax& attribute : operation.attributes) {
        tokens.push_back({attribute.key_span, Type::kProperty});
      }
    });
  }
  std::erase_if(tokens, [&](const SemanticToken& token) {
    return token.span.begin == token.span.end || token.span.end <= excerpt.span.begin ||
           token.span.begin >= excerpt.span.end;
  });
  std::ranges::sort(tokens, {}, &SemanticToken::span);
  return tokens;
}

Json tokens_in_range(Call& call) {
  Json::Array data;
  LineColumn last;
  const auto is_known = types_known_to(session_of(call.client()));
  for (const Excerpt& excerpt :
       excerpts_in(call.document(), call.client(), call.params()["range"])) {
    for (const auto& [span, type, modifiers] : tokens_in(call, excerpt)) {
      call.checkpoint();
      if (!is_known[static_cast<size_t>(type)]) continue;
      const LineColumn at = excerpt.line_and_character(span.begin);
      // Every token is ASCII, so its length is the same in any encoding.
      data.insert(data.end(),
                  {at.line - last.line, at.column - (at.line == last.line ? last.column : 0),
                   span.end - span.begin, static_cast<int>(type), modifiers});
      last = at;
    }
  }
  Json result;
  result.set("data", std::move(data));
  return result;
}

}  // namespace

Feature semantic_tokens_feature() {
  return {{{"textDocument/semanticTokens/range", tokens_in_range}},
          {{"semanticTokensProvider", Json::Object{{"legend", legend()}, {"range", true}}}}};
}

}  // namespace hlod
