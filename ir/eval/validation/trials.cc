#include "ir/eval/validation/trials.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>

#include "ir/eval/sample_values.h"

namespace hlod::eval {
namespace {

struct InputKind {
  Sampling sampling;
  const char* name;
};
// The finite ones come first.
constexpr auto kKinds = std::to_array<InputKind>({{Sampling::kOrdinary, "ordinary"},
                                                  {Sampling::kPositive, "positive"},
                                                  {Sampling::kMixed, "mixed"},
                                                  {Sampling::kSpecial, "special"},
                                                  {Sampling::kZeros, "zero"},
                                                  {Sampling::kWide, "wide"}});
constexpr size_t kFiniteKinds = 2;
constexpr size_t kMostRounds = 8;
constexpr int64_t kBytes = int64_t{1} << 30;
// A run this many times as long as its peer is taken never to end.
constexpr double kRunaway = 64;
constexpr double kShortRun = 1 << 12;

std::string describe_inputs(const Subject& subject, std::span<const Literal> values,
                            const InputKind& kind) {
  constexpr size_t kShown = 8;
  if (values.empty()) return "";
  const std::vector<const Instruction*> inputs = subject.inputs();
  std::string text = absl::StrCat(", on ", kind.name, " inputs:");
  for (size_t i = 0; i < std::min(values.size(), kShown); ++i) {
    absl::StrAppend(&text, "\n  %", inputs[i]->name.str(), " = ", summarize(values[i]));
  }
  if (values.size() > kShown) absl::StrAppend(&text, "\n  and ", values.size() - kShown, " more");
  return text;
}

class Trials {
 public:
  Trials(const Subject& subject, const TrialPlan& plan)
      : subject_(subject), plan_(plan), random_(plan.seed), steps_per_run_(plan.steps_per_run) {}

  Verdict run() && {
    const size_t kinds = plan_.tolerance > 0 ? kFiniteKinds : kKinds.size();
    for (size_t trial = 0; trial < kinds * kMostRounds && !verdict_.difference; ++trial) {
      const InputKind& kind = kKinds[trial % kinds];
      if (trial >= kinds && verdict_.steps > plan_.steps_for_repeats) break;
      if (verdict_.steps > plan_.steps) {
        verdict_.obstacle = absl::StrCat("the steps ran out before ", kind.name, " inputs");
        break;
      }
      try {
        compare_on(kind);
      } catch (const Error& error) {
        verdict_.obstacle = trial == 0
                                ? error.what()
                                : absl::StrCat("on some ", kind.name, " inputs, ", error.what());
        if (trial == 0) break;
      }
    }
    return std::move(verdict_);
  }

 private:
  void compare_on(const InputKind& kind) {
    const uint64_t seed = random_.bits();
    EvaluationContext before({steps_per_run_, kBytes}, seed);
    const std::vector<Literal> inputs = make_inputs(kind, before.budget());
    const Outcome expected = outcome(Subject::Version::kBefore, inputs, before);
    const auto runaway =
        static_cast<int64_t>(kRunaway * (before.budget().steps_spent() + kShortRun));
    // Extreme inputs can make a loop's bound huge. Such a run is not worth waiting for.
    if (verdict_.runs == 0) steps_per_run_ = std::min(steps_per_run_, runaway);

    EvaluationContext after({std::min(runaway, 4 * plan_.steps_per_run), kBytes}, seed);
    try {
      verdict_.difference = describe_difference(
          expected, outcome(Subject::Version::kAfter, inputs, after), plan_.tolerance);
    } catch (const Error& error) {
      if (after.budget().steps_spent() <= static_cast<double>(runaway)) throw;
      verdict_.difference = absl::StrCat("it no longer comes to an end (", error.what(), ")");
    }
    ++verdict_.runs;
    if (verdict_.difference) *verdict_.difference += describe_inputs(subject_, inputs, kind);
  }

  std::vector<Literal> make_inputs(const InputKind& kind, Budget& budget) {
    const std::vector<const Instruction*> inputs = subject_.inputs();
    double bytes = 0;
    for (const Instruction* input : inputs) bytes += value_bytes(input->shape);
    budget.hold(bytes);
    budget.spend(bytes / 2);
    std::vector<Literal> values;
    for (const Instruction* input : inputs)
      values.push_back(sample_value(input->shape, kind.sampling, random_));
    return values;
  }

  Outcome outcome(Subject::Version version, std::span<const Literal> inputs,
                  EvaluationContext& context) {
    try {
      Literal result = subject_.run(version, inputs, context);
      verdict_.steps += context.budget().steps_spent();
      return {std::move(result), context.effects()};
    } catch (const Error&) {
      verdict_.steps +=
          std::min(context.budget().steps_spent(), static_cast<double>(steps_per_run_));
      throw;
    }
  }

  const Subject& subject_;
  const TrialPlan& plan_;
  Random random_;
  int64_t steps_per_run_;
  Verdict verdict_;
};

}  // namespace

Verdict run_trials(const Subject& subject, const TrialPlan& plan) {
  return Trials(subject, plan).run();
}

}  // namespace hlod::eval
