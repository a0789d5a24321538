// A dump has a few thousand kinds of line, over and over with other names. So a line is looked up
// with every `%name` left out, and only the first of its kind is parsed.
#pragma once

#include <array>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/document/local_span.h"
#include "ir/syntax/syntax.h"
#include "support/text_hash.h"

namespace hlod {

// An instruction that needs nothing but its names: its own, its operands' and then its callees'.
struct Pattern {
  Instruction instruction;
  size_t operand_count = 0, callee_count = 0;
};

struct Repeat {
  const Pattern* pattern = nullptr;
  LocalSpan span, name;
  bool is_root = false;
};

class Repeats {
 public:
  // Of the statement that starts at `begin`. Without a pattern if it is the first of its kind, or
  // is no single line of an instruction.
  Repeat find(std::string_view segment, size_t begin);
  // What that line refers to.
  std::span<const LocalSpan> references() const { return references_; }
  // What the parser made of that line, without a diagnostic, and where it stopped.
  void learn(const Statement& statement, size_t end);

 private:
  static constexpr size_t kLongestLine = 1000;

  bool read_key(std::string_view segment, size_t begin);
  bool is_pattern(const Operation& operation) const;

  // Of the last line. The key is empty if it cannot have a pattern.
  std::array<char, kLongestLine> room_{};
  std::string_view key_;
  std::vector<LocalSpan> references_;
  size_t line_end_ = 0;

  TextMap<std::string_view, const Pattern*> by_key_;
  std::deque<std::pair<std::string, Pattern>> patterns_;  // Never moved: others read them.
  size_t bytes_ = 0;
};

}  // namespace hlod
