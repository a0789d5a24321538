#include "ir/document/repeats.h"

#include <algorithm>

#include "ir/syntax/fixed_shape.h"
#include "ir/syntax/statement_parser.h"

namespace hlod {
namespace {

constexpr std::string_view kRoot = "ROOT ";
constexpr size_t kBudget = size_t{4} << 20;

// Of the name after the `%` at `at`. Empty if there is none.
LocalSpan name_after(std::string_view text, size_t at) {
  if (at + 1 >= text.size() || text[at] != '%' || !is_name_start(text[at + 1])) return {};
  return LocalSpan({at + 1, find_name_end(text, at + 1)});
}

}  // namespace

Repeat Repeats::find(std::string_view segment, size_t begin) {
  key_ = {};
  const bool is_root = segment.substr(begin).starts_with(kRoot);
  const LocalSpan name = name_after(segment, begin + (is_root ? kRoot.size() : 0));
  if (name.end == 0 || !read_key(segment, name.end)) return {};
  const auto found = by_key_.find(key_);
  if (found == by_key_.end()) return {};
  return {found->second, LocalSpan({begin, line_end_}), name, is_root};
}

bool Repeats::read_key(std::string_view segment, size_t begin) {
  const auto stops = [](CharBlock block) { return line_ends_in(block) | (block == '%'); };
  const std::string_view near = segment.substr(0, begin + kLongestLine);
  references_.clear();
  char* end = room_.data();
  for (size_t at = begin;; at = references_.back().end) {
    const size_t stop = find_in_blocks(near, at, stops);
    if (stop == near.size()) return false;
    end = std::copy(&near[at], &near[stop] + 1, end);
    line_end_ = stop;
    if (near[stop] != '%') break;
    if (references_.emplace_back(name_after(near, stop)).end == 0) return false;
  }
  if (!ends_statement(Cursor(segment, line_end_))) return false;
  key_ = {room_.data(), end};
  return true;
}

void Repeats::learn(const Statement& statement, size_t end) {
  const Operation& operation = statement.operation;
  if (key_.empty() || end != line_end_ || bytes_ > kBudget ||
      statement.kind != Statement::kInstruction || !is_pattern(operation)) {
    return;
  }
  const auto& [key, pattern] = patterns_.emplace_back(
      key_, Pattern{operation.instruction, operation.operands.size(), operation.callees.size()});
  by_key_.emplace(key, &pattern);
  bytes_ += key.size() + sizeof(patterns_.back());
}

// Whether binding it would do nothing but look up just the names that were left out.
bool Repeats::is_pattern(const Operation& operation) const {
  const Instruction& instruction = operation.instruction;
  if (instruction.shape.is_unknown() || operation.wrapped_opcode ||
      may_have_fixed_shape(instruction.opcode) || !operation.control_predecessors.empty() ||
      operation.operands.size() + operation.callees.size() != references_.size()) {
    return false;
  }
  const LocalSpan* reference = references_.data();
  const auto is_next = [&](Span name) { return name == (reference++)->from(0); };
  return std::ranges::all_of(operation.operands,
                             [&](const auto& each) {
                               return !each.shape && each.tuple_index.empty() && is_next(each.name);
                             }) &&
         std::ranges::all_of(operation.callees,
                             [&](const auto& each) { return is_next(each.name); });
}

}  // namespace hlod
