#include "ir/document/segmenter.h"

#include <algorithm>
#include <array>

#include "ir/core/attribute.h"

namespace hlod {
namespace {

constexpr std::array<bool, 256> set_of(std::string_view characters) {
  std::array<bool, 256> set{};
  for (const char c : characters) set[static_cast<unsigned char>(c)] = true;
  return set;
}

bool is_blank(char c) { return c == ' ' || c == '\t'; }

// Says whether there were any.
bool skip_blanks(std::string_view& text) {
  const size_t size = text.size();
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return text.size() < size;
}

std::string_view take_name(std::string_view& text) {
  const std::string_view taken = text.substr(0, find_name_end(text, 0));
  text.remove_prefix(taken.size());
  return taken;
}

}  // namespace

Segmenter::Piece Segmenter::next() {
  piece_begin_ = at_;
  line_ends_ = 0;
  mode_ = kCode;  // So that an unclosed string breaks one statement only.
  if (!scan_plain_segment()) {
    at_ = piece_begin_;
    line_ends_ = 0;
    scan_any_segment();
  }
  return {static_cast<uint32_t>(at_ - piece_begin_), line_ends_};
}

// Nearly every segment has nothing that could hold lines together, whatever in it is a string or
// a comment. This finds the end of such a one, and gives up on others.
bool Segmenter::scan_plain_segment() {
  while (at_ + sizeof(CharBlock) < text_.size()) {
    const CharBlock block = block_at(text_, at_);
    const CharBlock braces = (block == '{') & ~digits_in(block_at(text_, at_ + 1));
    const uint32_t lanes = lanes_of(line_ends_in(block) | (block == '*') | braces);
    if (lanes == 0) {
      at_ += sizeof(CharBlock);
      continue;
    }
    at_ += std::countr_zero(lanes);
    const char c = text_[at_++];
    if (c == '*' || (c == '{' && opens_body(at_ - 1))) return false;
    if (c != '{' && end_line(c)) return true;
  }
  return false;
}

void Segmenter::scan_any_segment() {
  static constexpr std::array kNotable = {
      set_of("\n\r\"/{}"),  // kCode
      set_of("\n\r\"\\"),   // kString
      set_of("\n\r"),       // kLineComment
      set_of("\n\r*"),      // kBlockComment
  };
  while (true) {
    const auto& notable = kNotable[mode_];
    size_t at = at_;
    while (at < text_.size() && !notable[static_cast<unsigned char>(text_[at])]) ++at;
    at_ = at;
    if (at_end()) return;
    const char c = text_[at_++];
    if (!is_line_end(c)) {
      step(c);
    } else if (end_line(c)) {
      return;
    }
  }
}

// Says whether the segment ends with the line.
bool Segmenter::end_line(char c) {
  if (c == '\r') eat('\n');
  ++line_ends_;
  if (mode_ == kLineComment) mode_ = kCode;
  return may_cut() && starts_segment(text_.substr(at_));
}

void Segmenter::step(char c) {
  if (c == '"') {
    mode_ = mode_ == kString ? kCode : kString;
  } else if (c == '\\') {
    if (!eat('"')) eat('\\');
  } else if (c == '*') {
    if (eat('/')) mode_ = kCode;
  } else if (c == '/') {
    mode_ = eat('/') ? kLineComment : eat('*') ? kBlockComment : kCode;
  } else if (c == '}') {
    if (body_depth_ > 0) --body_depth_;
  } else if (body_depth_ > 0 || opens_body(at_ - 1)) {
    ++body_depth_;
  }
}

bool Segmenter::eat(char c) {
  if (at_end() || text_[at_] != c) return false;
  ++at_;
  return true;
}

// Whether the brace follows `to_apply=` or the like.
bool Segmenter::opens_body(size_t brace) const {
  // A number or an attribute of its own rules out nearly every brace, without a look-up.
  const std::string_view inside = text_.substr(brace + 1);
  if (inside.starts_with("op_name=") || (!inside.empty() && is_digit(inside[0]))) return false;
  const auto skip_back = [&](size_t at, auto predicate) {
    while (at > piece_begin_ && predicate(text_[at - 1])) --at;
    return at;
  };
  const size_t after_equals = skip_back(brace, is_space);
  if (after_equals == piece_begin_ || text_[after_equals - 1] != '=') return false;
  const size_t end = skip_back(after_equals - 1, is_space);
  const size_t begin = skip_back(end, is_name_part);
  const std::string_view name = text_.substr(begin, end - begin);
  if (name == "origin_recovery_table") return true;  // It quotes whole modules.
  const auto key = attribute_named(name);
  return key && names_callees(*key) && !lists_callees(*key);
}

bool starts_segment(std::string_view text) {
  skip_blanks(text);
  const bool has_percent = text.starts_with('%');
  text.remove_prefix(has_percent ? 1 : 0);
  const std::string_view word = take_name(text);
  if (word.empty() || !is_name_start(word[0])) return false;
  const bool has_space = skip_blanks(text);
  if (has_percent) return text.starts_with('=') || text.starts_with('(') || text.starts_with('{');
  if (word == "FileNames") return !text.empty() && is_line_end(text[0]);
  if (word == "ROOT" || word == "ENTRY" || word == "HloModule") return has_space;

  // `name = f32[`, `name = (` or `name = add(`, unless it could be an attribute on its own line.
  if (!has_space || !text.starts_with("= ") || word == "literal" || word == "outfeed_shape") {
    return false;
  }
  text.remove_prefix(1);
  skip_blanks(text);
  const bool has_word = !take_name(text).empty();
  return text.starts_with('(') || (has_word && text.starts_with('['));
}

}  // namespace hlod
