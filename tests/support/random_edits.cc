#include "tests/support/random_edits.h"

#include <algorithm>
#include <cctype>
#include <optional>

namespace hlod::test {
namespace {

constexpr size_t kAbsent = std::string_view::npos;
constexpr size_t kLongestDamage = 8;  // In edits.

// The text as lines that define something. It is read without the parser, which is under test.
class Outline {
 public:
  struct Line {
    Span all, name, shape;  // `all` includes the end of the line.
    size_t first_of_computation = 0;
    size_t computation_count = 0;  // Of those opened so far.
    bool is_root = false;
  };

  explicit Outline(std::string_view text) : text_(text) {
    for (size_t begin = 0; begin < text.size();) {
      const size_t end = std::min(text.find('\n', begin), text.size() - 1) + 1;
      read({begin, end});
      begin = end;
    }
  }

  std::string_view operator[](Span span) const {
    return text_.substr(span.begin, span.end - span.begin);
  }
  size_t size() const { return text_.size(); }
  const std::vector<Line>& lines() const { return lines_; }
  const std::vector<Span>& computations() const { return computations_; }

  Scope scope_before(const Line& line, Chance& chance) const {
    Scope scope;
    for (const Line* other = &lines_[line.first_of_computation]; other != &line; ++other) {
      scope.definitions.push_back(
          {std::string((*this)[other->name]), std::string((*this)[other->shape])});
    }
    scope.callee = [this, &line, &chance](std::string_view role) {
      std::vector<std::string_view> names;
      for (size_t i = 0; i + 1 < line.computation_count; ++i) {
        const std::string_view name = (*this)[computations_[i]];
        if (name.starts_with(role)) names.push_back(name);
      }
      return std::string(names.empty() ? "missing" : chance.among(names));
    };
    return scope;
  }

  std::vector<Span> words(Span span) const {
    std::vector<Span> words;
    for (size_t at = span.begin; at < span.end; ++at) {
      const auto c = static_cast<unsigned char>(text_[at]);
      if (std::isalnum(c) == 0 && std::string_view("%._-").find(text_[at]) == kAbsent) continue;
      if (words.empty() || words.back().end != at) words.push_back({at, at});
      ++words.back().end;
    }
    return words;
  }

 private:
  void read(Span span) {
    const std::string_view line = (*this)[span];
    const size_t equals = line.find(" = ");
    const std::vector<Span> head =
        words({span.begin, span.begin + std::min({equals, line.find('('), line.size()})});
    if (head.empty()) return;
    if (equals == kAbsent && line.ends_with("{\n")) {
      computations_.push_back(head.back());
      first_of_computation_ = lines_.size();
    }
    if (equals == kAbsent) return;
    size_t end = equals + 3;
    for (int depth = 0; end < line.size() && (depth > 0 || line[end] != ' '); ++end) {
      depth += static_cast<int>(line[end] == '(') - static_cast<int>(line[end] == ')');
    }
    lines_.push_back({span,
                      head.back(),
                      {span.begin + equals + 3, span.begin + end},
                      first_of_computation_,
                      computations_.size(),
                      (*this)[head[0]] == "ROOT"});
  }

  std::string_view text_;
  std::vector<Line> lines_;
  std::vector<Span> computations_;  // Their names.
  size_t first_of_computation_ = 0;
};

struct Proposal {
  TextEdit edit;
  bool does_damage = false;
};
using MaybeProposal = std::optional<Proposal>;

Proposal damage(Span span, std::string text) { return {{span, std::move(text)}, true}; }

Proposal damage_anywhere(size_t size, Chance& chance) {
  static constexpr const char* kJunk[] = {"",  "",  "",   "\n", " ", "(",  ")",  "{",     "}",
                                          ",", "=", "\"", "x",  "7", "/*", "//", "ROOT ", "ENTRY "};
  const size_t begin = chance.below(size + 1);
  const size_t length = chance.below(chance.one_in(8) ? 400 : 3);
  return damage({begin, std::min(size, begin + length)}, chance.among(kJunk));
}

// Edits of one line. Each gives nothing if it does not apply there.
class LineEdits {
 public:
  LineEdits(const Outline& outline, Chance& chance, std::string new_name)
      : outline_(outline),
        chance_(chance),
        line_(chance.among(outline.lines())),
        scope_(outline.scope_before(line_, chance)),
        new_name_(std::move(new_name)) {}

  MaybeProposal any() {
    static constexpr MaybeProposal (LineEdits::*kEdits[])() = {
        &LineEdits::insert,        &LineEdits::insert,        &LineEdits::remove,
        &LineEdits::rename,        &LineEdits::rewire,        &LineEdits::rewire,
        &LineEdits::rewire,        &LineEdits::rewire,        &LineEdits::replace,
        &LineEdits::replace,       &LineEdits::change_root,   &LineEdits::change_callee,
        &LineEdits::change_callee, &LineEdits::change_callee, &LineEdits::change_shape,
        &LineEdits::change_number, &LineEdits::duplicate};
    return (this->*chance_.among(kEdits))();
  }

 private:
  Span start() const { return {line_.all.begin, line_.all.begin}; }
  Span operation() const { return {line_.shape.end, line_.all.end}; }
  std::string text(Span span) const { return std::string(outline_[span]); }
  const Outline::Line& other_line() { return chance_.among(outline_.lines()); }

  // It does damage if the scope lacked something that it needed.
  static Proposal checked(Span span, std::string text) {
    const bool is_incomplete = text.find("missing") != kAbsent;
    return {{span, std::move(text)}, is_incomplete};
  }

  template <typename Test>
  std::optional<Span> word_that(Test test) {
    std::vector<Span> words = outline_.words(operation());
    std::erase_if(words, [&](Span word) { return !test(outline_[word]); });
    return words.empty() ? std::nullopt : std::optional(chance_.among(words));
  }

  MaybeProposal insert() {
    const Operation made = random_operation(scope_, chance_);
    return checked(start(), "  " + new_name_ + " = " + made.shape + " " + made.text + "\n");
  }

  MaybeProposal remove() {
    const bool is_used =
        std::ranges::any_of(outline_.words({line_.all.end, outline_.size()}),
                            [&](Span word) { return outline_[word] == outline_[line_.name]; });
    return Proposal{{line_.all, ""}, is_used || line_.is_root || scope_.definitions.size() < 2};
  }

  MaybeProposal rename() {
    if (chance_.one_in(4) && !outline_.computations().empty()) {
      const Span name = chance_.among(outline_.computations());
      return damage(name,
                    chance_.one_in(2) ? new_name_ : text(chance_.among(outline_.computations())));
    }
    return damage(line_.name, chance_.one_in(2) ? new_name_ : text(other_line().name));
  }

  MaybeProposal rewire() {
    const auto definition = [&](std::string_view name) {
      return std::ranges::find(scope_.definitions, name, &Scope::Definition::name);
    };
    const std::optional<Span> operand = word_that(
        [&](std::string_view word) { return definition(word) != scope_.definitions.end(); });
    if (!operand) return std::nullopt;
    if (chance_.one_in(12)) return damage(*operand, text(other_line().name));
    if (chance_.one_in(12)) return damage(*operand, chance_.among(scope_.definitions).name);
    return checked(*operand, scope_.pick(definition(outline_[*operand])->shape, chance_));
  }

  MaybeProposal replace() {
    const Operation made = random_operation(scope_, chance_, outline_[line_.shape]);
    Proposal proposal =
        checked({line_.shape.begin, line_.all.end}, made.shape + " " + made.text + "\n");
    proposal.does_damage |=
        made.shape != outline_[line_.shape] || outline_[operation()].starts_with(" parameter");
    return proposal;
  }

  // Takes the mark from the computation's root, and gives it to this line, in one edit.
  MaybeProposal change_root() {
    if (line_.is_root) return damage({line_.all.begin, line_.name.begin}, "  ");
    for (const Outline::Line& root : outline_.lines()) {
      if (!root.is_root || root.computation_count != line_.computation_count) continue;
      const bool does_damage = outline_[root.shape] != outline_[line_.shape];
      if (root.all.begin < line_.all.begin) {
        return Proposal{{{root.all.begin, line_.name.begin},
                         "  " + text({root.name.begin, line_.name.begin}) + "ROOT "},
                        does_damage};
      }
      return Proposal{{{line_.name.begin, root.name.begin},
                       "ROOT " + text({line_.name.begin, root.all.begin}) + "  "},
                      does_damage};
    }
    return std::nullopt;
  }

  MaybeProposal change_callee() {
    const std::optional<Span> callee = word_that([&](std::string_view word) {
      return std::ranges::any_of(outline_.computations(),
                                 [&](Span name) { return outline_[name] == word; });
    });
    if (!callee) return std::nullopt;
    if (chance_.one_in(4)) return damage(*callee, text(chance_.among(outline_.computations())));
    const std::string_view name = outline_[*callee];
    return checked(*callee, scope_.callee(name.substr(0, name.find('.'))));
  }

  MaybeProposal change_shape() { return damage(line_.shape, text(other_line().shape)); }

  MaybeProposal change_number() {
    const std::optional<Span> number = word_that(
        [](std::string_view word) { return word.size() == 1 && word[0] >= '0' && word[0] <= '9'; });
    if (!number) return std::nullopt;
    return damage(*number, std::to_string(chance_.below(4)));
  }

  MaybeProposal duplicate() { return damage(start(), text(other_line().all)); }

  const Outline& outline_;
  Chance& chance_;
  const Outline::Line& line_;
  const Scope scope_;
  const std::string new_name_;
};

}  // namespace

TextEdit RandomEdits::next() {
  if (undo_.size() >= kLongestDamage || (!undo_.empty() && !chance_.one_in(3))) {
    TextEdit mend = std::move(undo_.back());
    undo_.pop_back();
    apply(mend);
    return mend;
  }
  const Outline outline(text_);
  MaybeProposal proposal;
  while (!proposal) {
    proposal = outline.lines().empty() || chance_.one_in(8)
                   ? damage_anywhere(text_.size(), chance_)
                   : LineEdits(outline, chance_, "new" + std::to_string(++name_count_)).any();
  }
  TextEdit inverse = apply(proposal->edit);
  if (proposal->does_damage || !undo_.empty()) undo_.push_back(std::move(inverse));
  return proposal->edit;
}

// Returns the edit that undoes it.
TextEdit RandomEdits::apply(const TextEdit& edit) {
  const size_t length = edit.span.end - edit.span.begin;
  TextEdit inverse{{edit.span.begin, edit.span.begin + edit.text.size()},
                   text_.substr(edit.span.begin, length)};
  text_.replace(edit.span.begin, length, edit.text);
  return inverse;
}

}  // namespace hlod::test
