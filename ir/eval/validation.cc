#include "ir/eval/validation.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "ir/core/element_codec.h"
#include "ir/eval/device_groups.h"
#include "ir/eval/validation/blame.h"
#include "ir/eval/validation/snapshot.h"
#include "ir/eval/validation/translator.h"
#include "ir/eval/validation/trials.h"

namespace hlod::eval {
namespace {

// A result is no more precise than the narrowest float that it passed through.
double fast_math_tolerance(const Module& module) {
  double tolerance = 1e-3;
  for (const ComputationId computation : module.computations()) {
    for (const InstructionId id : module.instructions(computation)) {
      const ElementType type = module[id].shape.type();
      if (is_float(type))
        tolerance = std::max(tolerance, std::ldexp(16, -float_format(type).mantissa_bits));
    }
  }
  return std::min(tolerance, 0.5);
}

Shape entry_parameters(const Module& module) {
  std::vector<Shape> shapes;
  for (const InstructionId id : module.parameters(module.entry()))
    shapes.push_back(module[id].shape);
  return Shape::tuple(std::move(shapes));
}

const Shape& entry_result(const Module& module) {
  return module[module[module.entry()].root].shape;
}

// Each check compares the module before the pass with a later version, and finds no blame.
class Validator {
 public:
  Validator(const Snapshot& before, const ValidationOptions& options)
      : before_(before), options_(options) {
    const double tolerance =
        options.tolerance.value_or(options.fast_math ? fast_math_tolerance(before.module()) : 0);
    const InputRange range = options.fast_math ? InputRange::kModerate
                             : tolerance > 0   ? InputRange::kModerateFloats
                                               : InputRange::kAll;
    const auto steps = static_cast<double>(options.steps);
    whole_ = {options.seed, range, tolerance,          options.steps / 8,
              steps / 256,  steps, options.on_progress};
    regions_ = {options.seed,  range,     tolerance,          options.steps,
                steps / 16384, 8 * steps, options.on_progress};
  }

  Validation compare_signatures(const Snapshot& after) const {
    const auto compare = [](const char* what, const Shape& old, const Shape& now) {
      if (equal_ignoring_layout(old, now)) return Validation{};
      return Validation{Mismatch{
          absl::StrCat(what, old.text_without_layout(), " to ", now.text_without_layout())}};
    };
    Validation parameters =
        compare("the entry's parameters changed from ", entry_parameters(before_.module()),
                entry_parameters(after.module()));
    if (parameters.mismatch) return parameters;
    return compare("the entry's result changed from ", entry_result(before_.module()),
                   entry_result(after.module()));
  }

  // Sets `is_complete` if every kind of input could be compared.
  Validation compare_whole(const Snapshot& after, bool& is_complete) const try {
    const Module &old = before_.module(), &now = after.module();
    const Subject subject{parameters_of(old, old.entry()),
                          {devices_to_simulate(std::array{&old, &now})},
                          program_of(old, old.entry()),
                          program_of(now, now.entry())};
    const Verdict verdict = run_trials(subject, whole_);
    is_complete = verdict.obstacle.empty() && verdict.skipped_runs == 0;
    return {.mismatch = mismatch_of(verdict, subject),
            .whole_runs = verdict.obstacle.empty() ? verdict.runs : 0,
            .devices = subject.devices.count()};
  } catch (const Error&) {
    return {};
  }

  Validation compare_regions(const Snapshot& after) const try {
    TermGraph terms;
    RegionChecker regions(terms, before_.module().header(), regions_);
    Matcher matcher(terms, regions);
    Translator old(before_, nullptr, terms, matcher, options_.on_progress);
    old.translate_entry();
    terms.begin_new_version();
    const Doubt doubt =
        Translator(after, &old, terms, matcher, options_.on_progress).translate_entry();
    if (doubt) return {Mismatch{matcher.describe(doubt)}};
    return {.regions = regions.agreeing(),
            .shrunk_regions = regions.agreeing_when_shrunk(),
            .unchecked = matcher.unchecked()};
  } catch (const Error& error) {
    return {.unchecked = {absl::StrCat("the module as a whole: ", error.what())}};
  }

  // Holds one version's run in its buffers against its own plain run.
  Validation compare_in_buffers(const Snapshot& version) const try {
    const Module& module = version.module();
    const EntryRunner runner = options_.run_in_buffers(module);
    const Subject subject{
        parameters_of(module, module.entry()),
        {.counts = devices_to_simulate(std::array{&module}), .are_identical = true},
        program_of(module, module.entry()),
        [&](std::span<const std::vector<Literal>> arguments, EvaluationContext& context) {
          return std::vector{runner(arguments[0], context)};
        }};
    // Where a value lies does not depend on rounding, or on rare inputs.
    TrialPlan plan = whole_;
    plan.range = InputRange::kModerate;
    plan.tolerance = 0;
    plan.steps_for_repeats /= 16;
    const Verdict verdict = run_trials(subject, plan);
    Validation validation{.mismatch = mismatch_of(verdict, subject),
                          .runs_in_buffers = verdict.runs};
    if (validation.mismatch)
      validation.mismatch->description.insert(0, "in its buffers, with no copy added, ");
    return validation;
  } catch (const Error&) {
    return {};
  }

 private:
  static std::optional<Mismatch> mismatch_of(const Verdict& verdict, const Subject& subject) {
    if (!verdict.difference) return std::nullopt;
    std::vector<std::string> names;
    for (const Instruction* parameter : subject.parameters) names.push_back(parameter->name.str());
    return Mismatch{verdict.describe(names)};
  }

  const Snapshot& before_;
  const ValidationOptions& options_;
  TrialPlan whole_, regions_;
};

}  // namespace
}  // namespace hlod::eval

namespace hlod {

Validation validate(const Module& module, const Transaction& transaction,
                    const ValidationOptions& options) {
  using eval::Snapshot;
  if (!transaction.changed() || !module.entry()) return {};
  const Snapshot before(module, transaction.log()), after(module, {});
  const eval::Validator validator(before, options);
  const auto check = [&](auto compare) {
    const auto compare_or_stop = [&](const Snapshot& state) {
      Validation validation = compare(state);
      // An Error that cancelled the check must not pass for an obstacle.
      if (options.on_progress) options.on_progress(0);
      return validation;
    };
    Validation validation = compare_or_stop(after);
    if (!validation.mismatch) return validation;
    validation.mismatch->rewritten =
        eval::find_wrong_rewrite(module, transaction, [&](const Snapshot& state) {
          return validator.compare_signatures(state).mismatch || compare_or_stop(state).mismatch;
        });
    return validation;
  };

  Validation validation =
      check([&](const Snapshot& state) { return validator.compare_signatures(state); });
  if (validation.mismatch) return validation;
  bool is_complete = false;
  validation =
      check([&](const Snapshot& state) { return validator.compare_whole(state, is_complete); });
  if (validation.mismatch) return validation;

  if (!is_complete) {
    Validation regions =
        check([&](const Snapshot& state) { return validator.compare_regions(state); });
    if (regions.mismatch || validation.whole_runs == 0) return regions;
  }
  // A module that was wrong in its buffers already is not the pass's fault.
  if (!options.run_in_buffers || validator.compare_in_buffers(before).mismatch) return validation;
  Validation buffers =
      check([&](const Snapshot& state) { return validator.compare_in_buffers(state); });
  validation.mismatch = std::move(buffers.mismatch);
  validation.runs_in_buffers = buffers.runs_in_buffers;
  return validation;
}

}  // namespace hlod
