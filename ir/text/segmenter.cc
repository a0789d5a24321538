#include "ir/text/segmenter.h"

#include <algorithm>
#include <array>

#include "ir/attribute.h"
#include "ir/text/cursor.h"

namespace hlod {
namespace {

constexpr std::array<bool, 256> set_of(std::string_view characters) {
  std::array<bool, 256> set{};
  for (const char c : characters) set[static_cast<unsigned char>(c)] = true;
  return set;
}

bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::string_view take_while(std::string_view& text, auto predicate) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, predicate));
  text.remove_prefix(taken.size());
  return taken;
}

class Segmenter {
 public:
  explicit Segmenter(std::string_view text) : text_(text) {}

  Segmentation run() {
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
      if (at == text_.size()) break;
      at_ = at + 1;
      is_line_end(text_[at]) ? end_line(text_[at]) : step(text_[at]);
    }
    at_ = text_.size();
    result_.is_closed = text_.empty() || (is_line_end(text_.back()) && may_cut());
    if (at_ > piece_begin_) cut();
    return std::move(result_);
  }

 private:
  enum Mode : uint8_t { kCode, kString, kLineComment, kBlockComment };

  bool eat(char c) {
    if (at_ == text_.size() || text_[at_] != c) return false;
    ++at_;
    return true;
  }

  bool may_cut() const { return mode_ != kBlockComment && body_depth_ == 0; }

  void cut() {
    result_.pieces.push_back({static_cast<uint32_t>(at_ - piece_begin_), line_ends_});
    piece_begin_ = at_;
    line_ends_ = 0;
    mode_ = kCode;  // So that an unclosed string spoils one statement only.
  }

  void end_line(char c) {
    if (c == '\r') eat('\n');
    ++line_ends_;
    if (mode_ == kLineComment) mode_ = kCode;
    if (may_cut() && starts_segment(text_.substr(at_))) cut();
  }

  void step(char c) {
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

  // Whether the brace follows `to_apply=` or the like.
  bool opens_body(size_t brace) const {
    const auto skip_back = [&](size_t at, auto predicate) {
      while (at > piece_begin_ && predicate(text_[at - 1])) --at;
      return at;
    };
    const size_t after_equals = skip_back(brace, is_space);
    if (after_equals == piece_begin_ || text_[after_equals - 1] != '=') return false;
    // A number or an attribute of its own rules out nearly every brace, without a look-up.
    const std::string_view inside = text_.substr(brace + 1);
    if (inside.starts_with("op_name=") || (!inside.empty() && is_digit(inside[0]))) return false;
    const size_t end = skip_back(after_equals - 1, is_space);
    const size_t begin = skip_back(end, is_name_part);
    const std::string_view name = text_.substr(begin, end - begin);
    if (name == "origin_recovery_table") return true;  // It quotes whole modules.
    const auto key = attribute_named(name);
    return key && names_callees(*key) && key != Attr::kBranchComputations &&
           key != Attr::kCalledComputations;
  }

  std::string_view text_;
  size_t at_ = 0, piece_begin_ = 0;
  uint32_t line_ends_ = 0;
  Mode mode_ = kCode;
  size_t body_depth_ = 0;
  Segmentation result_;
};

}  // namespace

bool starts_segment(std::string_view text) {
  take_while(text, is_blank);
  const bool has_percent = text.starts_with('%');
  text.remove_prefix(has_percent ? 1 : 0);
  const std::string_view word = take_while(text, is_name_part);
  if (word.empty() || !is_name_start(word[0])) return false;
  const bool has_space = !take_while(text, is_blank).empty();
  if (has_percent) return text.starts_with('=') || text.starts_with('(') || text.starts_with('{');
  if (word == "FileNames") return !text.empty() && is_line_end(text[0]);
  if (word == "ROOT" || word == "ENTRY" || word == "HloModule") return has_space;

  // `name = f32[`, `name = (` or `name = add(`, unless it could be an attribute on its own line.
  if (!has_space || !text.starts_with("= ") || word == "literal" || word == "outfeed_shape") {
    return false;
  }
  text.remove_prefix(1);
  take_while(text, is_blank);
  const bool has_word = !take_while(text, is_name_part).empty();
  return text.starts_with('(') || (has_word && text.starts_with('['));
}

Segmentation cut_segments(std::string_view text) { return Segmenter(text).run(); }

}  // namespace hlod
