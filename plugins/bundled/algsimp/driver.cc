#include "driver.h"

#include <algorithm>
#include <optional>

#include "in_place_marks.h"
#include "patterns.h"
#include "worklist.h"

namespace hlod::algsimp {
namespace {

// Every rule makes progress, so this is reached only if two of them undo each other.
constexpr int kMaxRewritesOfOne = 100'000;

class Driver {
 public:
  explicit Driver(Module module) : module_(module), fast_math_(module.flag_option("fast-math")) {
    for (const Rewrite& rewrite : all_rewrites()) {
      if (rewrite.needs == Needs::kFastMath && !fast_math_) continue;
      if (!module.rule_enabled(rewrite.name)) continue;
      for (const Opcode opcode : rewrite.opcodes) {
        const auto index = static_cast<size_t>(opcode);
        if (index >= by_opcode_.size()) by_opcode_.resize(index + 1);
        by_opcode_[index].push_back(&rewrite);
      }
    }
  }

  void run() {
    Changes changes = module_.take_changes();
    if (changes.everything) marks_.notice_all(changes.instructions);
    worklist_.start(std::move(changes));
    while (sweep()) worklist_.restart(module_.take_changes());
    if (module_.flag_option("count-visits")) {
      module_.remark_missed("count-visits", {}, "visited " + std::to_string(visits_));
    }
  }

 private:
  // Says whether any rule fired.
  bool sweep() {
    bool fired = false;
    while ((current_ = worklist_.pop())) {
      // What a rule builds is simplified before its users see it.
      int rewrites = 0;
      for (built_.push_back(current_); !built_.empty();) {
        const Instruction subject = built_.back();
        built_.pop_back();
        if (!subject.exists() || !visit(subject)) continue;
        fired = true;
        if (++rewrites > kMaxRewritesOfOne) module_.fail("its rules undo each other");
      }
    }
    return fired;
  }

  bool visit(Instruction subject) {
    ++visits_;
    const auto index = static_cast<size_t>(subject.opcode());
    if (index >= by_opcode_.size() || by_opcode_[index].empty()) return false;
    if (is_frozen(subject.parent()) || marks_.involve(subject) || !subject.allows(Action::kRewrite))
      return false;
    if (subject.callee_count() > 0 && subject.has_side_effect()) return false;
    const Site at(subject, fast_math_);
    const Instruction previous = subject.previous();
    const Opcode first = at.first ? at.first.opcode() : kParameter;
    const Opcode second = at.second ? at.second.opcode() : first;
    const auto is_operand = [&](Opcode opcode) { return opcode == first || opcode == second; };
    std::optional<bool> plain;
    for (const Rewrite* rewrite : by_opcode_[index]) {
      if (!rewrite->over.empty() && std::ranges::none_of(rewrite->over, is_operand)) continue;
      if (!suits_type(rewrite->needs, at)) continue;
      if (rewrite->needs != Needs::kNothing) {
        if (!plain) plain = has_plain_shapes(subject);
        if (!*plain) continue;
      }
      const Instruction replacement = rewrite->apply(at);
      if (replacement && replace(at, replacement, previous)) {
        module_.remark(rewrite->name, subject);
        return true;
      }
    }
    return false;
  }

  static bool suits_type(Needs needs, const Site& at) {
    const bool is_real = is_signed_float(at.type);
    switch (needs) {
      case Needs::kNumbers:
        return is_integer(at.type) || is_real || (at.fast_math && is_complex(at.type));
      case Needs::kRelaxed:
        return at.relaxed();
      case Needs::kRing:
        return is_integer(at.type) || (at.fast_math && (is_real || is_complex(at.type)));
      case Needs::kFastMath:
        return is_real || is_complex(at.type);
      default:
        return true;
    }
  }

  // What the rule built lies between `previous` and the root.
  bool replace(const Site& at, Instruction replacement, Instruction previous) {
    const size_t waiting = built_.size();
    for (Instruction i = at.root.previous(); i != previous; i = i.previous()) built_.push_back(i);
    const std::vector<Instruction> built(built_.begin() + static_cast<ptrdiff_t>(waiting),
                                         built_.end());
    const Shape shape = replacement.shape();
    bool replaced =
        shape.equal_ignoring_layout(at.shape) && shape.dynamic_mask() == at.shape.dynamic_mask() &&
        !disturbs_marks(replacement, built) && !bypasses_marker(at.root, replacement, built);
    if (replaced) {
      if (at.root == current_) worklist_.add_dependents(current_);
      replaced = at.root.replace_with(replacement);
    }
    for (const Instruction part : built) {
      if (part.exists() && !(replaced && part == replacement)) part.remove_if_dead();
    }
    return replaced;
  }

  // Whether the rule has looked through an operand that has a marker, or parts unknown to hlod.
  static bool bypasses_marker(Instruction root, Instruction replacement,
                              const std::vector<Instruction>& built) {
    return std::ranges::any_of(root.operands(), [&](Instruction operand) {
      const auto reads_it = [&](Instruction part) {
        return std::ranges::count(part.operands(), operand) != 0;
      };
      return !operand.allows(Action::kRewrite) && operand != replacement &&
             std::ranges::none_of(built, reads_it);
    });
  }

  bool disturbs_marks(Instruction replacement, const std::vector<Instruction>& built) {
    if (built.empty()) return marks_.involve(replacement);
    for (const Instruction part : built) {
      for (size_t i = 0; i < part.operand_count(); ++i) {
        if (marks_.involve(part.operand(i))) return true;
      }
    }
    return false;
  }

  // A backend has already matched the body of a fusion, and an asynchronous one has a fixed form.
  bool is_frozen(Computation computation) {
    std::optional<bool>& frozen = frozen_[computation];
    if (!frozen) {
      frozen = std::ranges::any_of(computation.callers(), [](Instruction caller) {
        return caller.is(kFusion) || caller.is(kAsyncStart) || !caller.allows(Action::kRewrite);
      });
    }
    return *frozen;
  }

  Module module_;
  bool fast_math_;
  std::vector<std::vector<const Rewrite*>> by_opcode_;
  Worklist worklist_;
  InPlaceMarks marks_;
  Instruction current_;             // From the worklist.
  std::vector<Instruction> built_;  // Last first.
  Table<std::optional<bool>> frozen_;
  int64_t visits_ = 0;
};

}  // namespace

void simplify(Module module) { Driver(module).run(); }

}  // namespace hlod::algsimp
