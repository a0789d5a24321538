// The places where the text names an instruction or a computation.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "daemon/server/method.h"
#include "ir/document/document.h"

namespace hlod {

// One of the two.
struct Symbol {
  InstructionId instruction;
  ComputationId computation;

  explicit operator bool() const { return instruction || computation; }
  friend bool operator==(const Symbol&, const Symbol&) = default;
};

std::string name_of(const Module& module, Symbol symbol);
// Of its name. What has none, such as a nested operand, is found by its opcode.
Span definition_of(const Document& document, Symbol symbol);

struct Mention {
  Symbol symbol;
  Span span;              // Without `%`.
  bool declares = false;  // A definition, or a parameter's name in a signature.
  ComputationId within;   // The computation of its statement.
};

inline constexpr size_t kManyMentions = 1000;

// These come in the order of the text, and leave out names that stand for nothing.
std::vector<Mention> mentions_in(const Document& document, const LocatedStatement& statement);
// Costs what the statements that mention it cost, and the broken ones. With many of them, the call
// goes to the background.
std::vector<Mention> mentions_of(Call& call, const Document& document, Symbol symbol);
size_t use_count(const Module& module, Symbol symbol);
std::optional<Mention> mention_at(const Document& document, size_t offset);

// The statements at those offsets, each once and in order.
void for_each_statement(const Document& document, std::vector<size_t> offsets,
                        const std::function<void(const LocatedStatement&)>& visit);

// Calls `visit` for the operation, and for those that are written within it.
void for_each_operation(const Operation& operation,
                        const std::function<void(const Operation&)>& visit);

}  // namespace hlod
