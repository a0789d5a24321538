#include "ir/eval/validation/regions.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <utility>

#include "ir/eval/interpreter.h"

namespace hlod::eval {
namespace {

// A value before the pass, and what its users take in its place afterwards.
using Replacement = std::pair<InstructionId, InstructionId>;

// An instruction is kept if it does the same after the pass, given operands of the same values.
class Changes {
 public:
  Changes(const Snapshot& before, const Snapshot& after)
      : before(before.module()), after(after.module()) {
    for (const ComputationId computation : this->after.computations()) {
      const ComputationId old_computation = before.counterpart(after, computation);
      if (!old_computation) continue;  // Its callers are new too, and they run it.
      for (const InstructionId id : this->after.instructions(computation)) {
        const InstructionId old_id = before.counterpart(after, id);
        if (!old_id || !does_the_same(before, after, old_id, id)) continue;
        kept_as_[id] = old_id;
        is_kept_[old_id] = 1;
        for (size_t i = 0; i < this->after[id].operands.size(); ++i)
          note({this->before[old_id].operands[i], this->after[id].operands[i]});
      }
      note({this->before[old_computation].root, this->after[computation].root});
    }
  }

  InstructionId kept_as(InstructionId after_id) const { return kept_as_.get(after_id); }
  bool is_kept(InstructionId before_id) const { return is_kept_.get(before_id) != 0; }

  const Module &before, &after;
  std::vector<Replacement> replacements;

 private:
  static bool does_the_same(const Snapshot& before, const Snapshot& after, InstructionId old_id,
                            InstructionId id) {
    const Instruction &a = before.module()[old_id], &b = after.module()[id];
    return a.opcode == b.opcode && a.parameter_number == b.parameter_number &&
           a.attributes == b.attributes && a.literal.get() == b.literal.get() &&
           a.shape == b.shape &&
           std::ranges::equal(a.callees, b.callees,
                              [&](ComputationId x, ComputationId y) {
                                return x == before.counterpart(after, y);
                              }) &&
           std::ranges::equal(a.operands, b.operands, [&](InstructionId x, InstructionId y) {
             return equal_ignoring_layout(before.module()[x].shape, after.module()[y].shape);
           });
  }

  void note(Replacement replacement) {
    if (kept_as(replacement.second) != replacement.first && seen_.insert(replacement).second)
      replacements.push_back(replacement);
  }

  SideTable<InstructionId, InstructionId> kept_as_;
  SideTable<InstructionId, uint8_t> is_kept_;
  absl::flat_hash_set<Replacement> seen_;
};

bool is_input(const Instruction& instruction, bool is_near) {
  if (instruction.opcode == Opcode::kConstant) return instruction.literal->is_elided();
  return !is_near || instruction.opcode == Opcode::kParameter || !is_pure(instruction);
}

// The old and the new instructions that compute a replaced value, and `levels` of the kept
// ones that feed them. Beyond those, values are inputs.
class Region : public Subject {
 public:
  Region(const Changes& changes, Replacement replacement, int levels)
      : changes_(changes), replacement_(replacement) {
    add_old(replacement.first);
    add_new(replacement.second);
    for (size_t i = 0; i < old_.size(); ++i) {
      for (const InstructionId operand : changes.before[old_[i]].operands) add_old(operand);
    }
    for (size_t i = 0; i < new_.size(); ++i) {
      for (const InstructionId operand : changes.after[new_[i]].operands) add_new(operand);
    }
    is_old_.insert(old_.begin(), old_.end());
    for (int level = 0; !frontier_.empty(); ++level) {
      for (const InstructionId id : std::exchange(frontier_, {}))
        add_surrounding(id, level < levels);
    }
    const auto sort = [](const Module& module, std::vector<InstructionId>& ids) {
      std::ranges::sort(ids, {}, [&](InstructionId id) { return module.order(id); });
    };
    old_.insert(old_.end(), surroundings_.begin(), surroundings_.end());
    sort(changes.before, old_);
    sort(changes.before, surroundings_);
    sort(changes.after, new_);
  }

  size_t size() const { return seen_before_.size() + new_.size(); }

  std::vector<const Instruction*> inputs() const override {
    std::vector<const Instruction*> instructions;
    for (const InstructionId id : inputs_) instructions.push_back(&changes_.before[id]);
    return instructions;
  }

  Literal run(Version version, std::span<const Literal> inputs,
              EvaluationContext& context) const override {
    Values old_values, new_values;
    for (size_t i = 0; i < inputs_.size(); ++i) old_values[inputs_[i]] = Value::borrow(inputs[i]);
    const auto old_value = [&](InstructionId id) { return old_values.at(id); };
    const auto new_value = [&](InstructionId id) {
      return changes_.kept_as(id) ? old_values.at(changes_.kept_as(id)) : new_values.at(id);
    };
    if (version == Version::kBefore) {
      run_all(changes_.before, old_, context, old_value, old_values);
      return old_value(replacement_.first)
          .to_literal(changes_.before[replacement_.first].shape, context.budget());
    }
    run_all(changes_.before, surroundings_needs_old_ ? old_ : surroundings_, context, old_value,
            old_values);
    run_all(changes_.after, new_, context, new_value, new_values);
    return new_value(replacement_.second)
        .to_literal(changes_.after[replacement_.second].shape, context.budget());
  }

 private:
  using Values = absl::flat_hash_map<InstructionId, Value>;

  void add_old(InstructionId id) {
    if (seen_before_.insert(id).second) (changes_.is_kept(id) ? frontier_ : old_).push_back(id);
  }

  void add_new(InstructionId id) {
    if (changes_.kept_as(id)) return add_old(changes_.kept_as(id));
    if (seen_after_.insert(id).second) new_.push_back(id);
  }

  // The surroundings are as they were before the pass: what replaced their operands is another
  // region's matter.
  void add_surrounding(InstructionId id, bool is_near) {
    const Instruction& instruction = changes_.before[id];
    if (is_input(instruction, is_near)) return inputs_.push_back(id);
    surroundings_.push_back(id);
    for (const InstructionId operand : instruction.operands) {
      if (seen_before_.insert(operand).second) frontier_.push_back(operand);
      surroundings_needs_old_ |= is_old_.contains(operand);
    }
  }

  template <typename ValueOf>
  static void run_all(const Module& module, std::span<const InstructionId> ids,
                      EvaluationContext& context, ValueOf value_of, Values& values) {
    Interpreter interpreter(module, context);
    for (const InstructionId id : ids) {
      if (module[id].opcode == Opcode::kParameter)
        throw Error("the parameters of its computation changed");
      std::vector<Value> operands;
      for (const InstructionId operand : module[id].operands) operands.push_back(value_of(operand));
      values[id] = interpreter.apply(id, operands);
    }
  }

  const Changes& changes_;
  Replacement replacement_;
  // In the end, `old_` includes the surroundings.
  std::vector<InstructionId> old_, new_, surroundings_, inputs_, frontier_;
  bool surroundings_needs_old_ = false;
  absl::flat_hash_set<InstructionId> seen_before_, seen_after_, is_old_;
};

// A rewrite may rest on what feeds it, as abs(exp(x)) -> exp(x) does. So a difference counts only
// if it stays when more of the surroundings takes the place of free inputs.
Verdict compare_region(const Changes& changes, Replacement replacement, const TrialPlan& plan) {
  constexpr std::array kLevels = {0, 3, 16};
  constexpr double kStepsToCollect = 16;
  if (!equal_ignoring_layout(changes.before[replacement.first].shape,
                             changes.after[replacement.second].shape)) {
    return {.obstacle = "its shape changed"};
  }
  Verdict verdict;
  double steps = 0;
  for (const int levels : kLevels) {
    const Region region(changes, replacement, levels);
    Verdict deeper = run_trials(region, plan);
    steps += deeper.steps + kStepsToCollect * static_cast<double>(region.size());
    if (deeper.runs > 0 || levels != kLevels.back()) verdict = std::move(deeper);
    if (!verdict.difference) break;
  }
  verdict.steps = steps;
  return verdict;
}

}  // namespace

void compare_regions(const Snapshot& before, const Snapshot& after, const TrialPlan& plan,
                     Validation& validation) {
  constexpr int64_t kListed = 5;
  const Changes changes(before, after);
  double steps = 0;
  int64_t obstructed = 0, unreached = std::ssize(changes.replacements);
  for (const Replacement& replacement : changes.replacements) {
    if (steps > plan.steps) break;
    --unreached;
    const Verdict verdict = compare_region(changes, replacement, plan);
    const std::string name =
        absl::StrCat("%", changes.before[replacement.first].name.str(), " in %",
                     changes.before[changes.before.parent(replacement.first)].name);
    steps += verdict.steps;
    if (verdict.runs > 0) ++validation.regions;
    if (verdict.difference) {
      validation.mismatch = {absl::StrCat("for ", name, " alone, ", *verdict.difference)};
      return;
    }
    if (!verdict.obstacle.empty() && ++obstructed <= kListed)
      validation.unchecked.push_back(absl::StrCat(name, ": ", verdict.obstacle));
  }
  if (obstructed > kListed)
    validation.unchecked.push_back(
        absl::StrCat(obstructed - kListed, " more regions that cannot run"));
  if (unreached > 0)
    validation.unchecked.push_back(absl::StrCat(unreached, " regions for which the steps ran out"));
}

}  // namespace hlod::eval
