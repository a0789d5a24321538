#include "ir/eval/validation/trials.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <utility>

#include "ir/eval/comparison.h"
#include "ir/eval/device_groups.h"
#include "ir/eval/evaluator.h"
#include "ir/eval/lockstep.h"
#include "ir/eval/sample_values.h"

namespace hlod::eval {
namespace {

struct InputKind {
  Sampling integers, floats;
  const char* name;
};

std::span<const InputKind> input_kinds(InputRange range) {
  using enum Sampling;
  static constexpr auto kAll = std::to_array<InputKind>({{kOrdinary, kOrdinary, "ordinary"},
                                                         {kPositive, kPositive, "positive"},
                                                         {kMixed, kMixed, "mixed"},
                                                         {kSpecial, kSpecial, "special"},
                                                         {kZeros, kZeros, "zero"},
                                                         {kWide, kWide, "wide"}});
  static constexpr auto kModerate =
      std::to_array<InputKind>({kAll[0], kAll[1], {kWide, kOrdinary, "wide"}});
  if (range == InputRange::kAll) return kAll;
  return std::span(kModerate).first(range == InputRange::kModerateFloats ? 3 : 2);
}

constexpr size_t kMostRounds = 8;
constexpr size_t kShownInputs = 8;
constexpr int64_t kBytesPerRun = int64_t{1} << 30;
// A run this many times as long as the other version's is taken never to end.
constexpr double kRunaway = 64;
constexpr double kShortRun = 1 << 12;

class Trials {
 public:
  Trials(const Subject& subject, const TrialPlan& plan)
      : subject_(subject), plan_(plan), random_(plan.seed), steps_per_run_(plan.steps_per_run) {}

  Verdict run() && {
    const std::span<const InputKind> kinds = input_kinds(plan_.range);
    for (size_t trial = 0; trial < kinds.size() * kMostRounds; ++trial) {
      if (verdict_.difference || !verdict_.obstacle.empty()) break;
      if (trial >= kinds.size() && verdict_.steps > plan_.steps_for_repeats) break;
      if (plan_.on_progress) plan_.on_progress(0);
      const InputKind& kind = kinds[trial % kinds.size()];
      if (verdict_.steps > plan_.steps) {
        verdict_.obstacle = absl::StrCat("the steps ran out before ", kind.name, " inputs");
      } else {
        compare_on(kind);
      }
    }
    return std::move(verdict_);
  }

 private:
  using Arguments = std::vector<std::vector<Literal>>;  // By device.

  void compare_on(const InputKind& kind) {
    const uint64_t seed = random_.bits();
    EvaluationContext before({steps_per_run_, kBytesPerRun, plan_.on_progress}, seed);
    Arguments arguments;
    std::vector<Literal> expected;
    try {
      arguments = sample_arguments(kind, before.budget());
      expected = run_counted(subject_.before, arguments, before);
    } catch (const Error& error) {
      if (verdict_.runs == 0) verdict_.obstacle = error.what();
      ++verdict_.skipped_runs;
      return;
    }
    const auto runaway =
        static_cast<int64_t>(kRunaway * (before.budget().steps_spent() + kShortRun));
    // Extreme inputs can make a loop's bound huge. Such a run is not worth waiting for.
    if (verdict_.runs == 0) steps_per_run_ = std::min(steps_per_run_, runaway);

    const int64_t steps = std::min(runaway, 4 * plan_.steps_per_run);
    EvaluationContext after({steps, kBytesPerRun, plan_.on_progress}, seed);
    try {
      const std::vector<Literal> actual = run_counted(subject_.after, arguments, after);
      verdict_.difference = describe_difference(before.effects(), after.effects(), plan_.tolerance);
      for (size_t device = 0; device < actual.size() && !verdict_.difference; ++device) {
        const std::string what =
            actual.size() == 1 ? "the result" : absl::StrCat("the result on device ", device);
        verdict_.difference =
            describe_difference(what, expected[device], actual[device], plan_.tolerance);
        if (verdict_.difference) note_inputs(kind, arguments[device]);
      }
    } catch (const Error& error) {
      if (after.budget().steps_spent() <= static_cast<double>(runaway)) {
        verdict_.obstacle = error.what();
        return;
      }
      verdict_.difference = absl::StrCat("it no longer terminates (", error.what(), ")");
    }
    ++verdict_.runs;
    if (verdict_.difference && verdict_.input_kind.empty()) note_inputs(kind, arguments[0]);
  }

  void note_inputs(const InputKind& kind, std::span<const Literal> arguments) {
    verdict_.input_kind = kind.name;
    for (const Literal& argument : arguments.first(std::min(arguments.size(), kShownInputs)))
      verdict_.inputs.push_back(summarize(argument));
  }

  Arguments sample_arguments(const InputKind& kind, Budget& budget) {
    Arguments arguments(subject_.devices.are_identical ? 1 : subject_.devices.count());
    double bytes = 0;
    for (const Instruction* parameter : subject_.parameters) bytes += value_bytes(parameter->shape);
    bytes *= static_cast<double>(arguments.size());
    budget.hold(bytes);
    budget.spend(bytes / 2);
    const auto sample = [&](const Shape& array) {
      return sample_value(
          array, is_float(component_type(array.type())) ? kind.floats : kind.integers, random_);
    };
    for (const Instruction* parameter : subject_.parameters) {
      for (size_t device = 0; device < arguments.size(); ++device) {
        arguments[device].push_back(device > 0 && is_replicated(*parameter)
                                        ? arguments[0].back()
                                        : build_value(parameter->shape, sample));
      }
    }
    return arguments;
  }

  std::vector<Literal> run_counted(const Program& program, const Arguments& arguments,
                                   EvaluationContext& context) {
    context.devices() = subject_.devices;
    try {
      std::vector<Literal> results = program(arguments, context);
      verdict_.steps += context.budget().steps_spent();
      return results;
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

Program program_of(const Module& module, ComputationId computation) {
  return [&module, computation](std::span<const std::vector<Literal>> arguments,
                                EvaluationContext& context) {
    if (arguments.size() > 1) return evaluate_in_lockstep(module, computation, arguments, context);
    std::vector<Literal> results;
    results.push_back(evaluate(module, computation, arguments[0], context));
    return results;
  };
}

std::vector<const Instruction*> parameters_of(const Module& module, ComputationId computation) {
  std::vector<const Instruction*> parameters;
  for (const InstructionId id : module.parameters(computation)) parameters.push_back(&module[id]);
  return parameters;
}

std::string Verdict::describe(std::span<const std::string> names) const {
  std::string text = difference.value_or("");
  if (inputs.empty()) return text;
  absl::StrAppend(&text, ", on ", input_kind, " inputs:");
  for (size_t i = 0; i < inputs.size(); ++i)
    absl::StrAppend(&text, "\n  %", names[i], " = ", inputs[i]);
  if (names.size() > inputs.size())
    absl::StrAppend(&text, "\n  and ", names.size() - inputs.size(), " more");
  return text;
}

Verdict run_trials(const Subject& subject, const TrialPlan& plan) {
  return Trials(subject, plan).run();
}

}  // namespace hlod::eval
