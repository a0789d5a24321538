#include "ir/eval/validation/regions.h"

#include <absl/strings/str_cat.h>

#include <array>
#include <limits>

#include "ir/eval/device_groups.h"
#include "ir/eval/interpreter.h"
#include "ir/eval/validation/shrinking.h"

namespace hlod::eval {

RegionChecker::RegionChecker(const TermGraph& terms, const ModuleHeader& header, TrialPlan plan)
    : terms_(terms), header_{.other_attributes = header.other_attributes}, plan_(std::move(plan)) {}

std::optional<Finding> RegionChecker::compare(TermId old, TermId fresh, bool may_widen) {
  const std::string place = terms_[old].place();
  if (terms_[old].shape.is_token()) {
    return Finding{true, absl::StrCat("what waited for the token ", place, " now waits for %",
                                      terms_[fresh].name())};
  }
  if (!terms_[old].shape.is_array() ||
      !equal_ignoring_layout(terms_[old].shape, terms_[fresh].shape))
    return Finding{false, place + ": values of its type cannot be compared"};

  Result result = compare_widening(old, fresh, Sizes::kShrunk, may_widen);
  if (result.verdict.difference && result.was_shrunk && result.depends_on_sizes && may_widen) {
    Result full = compare_widening(old, fresh, Sizes::kFull, may_widen);
    if (!full.verdict.obstacle.empty()) {
      return Finding{false,
                     absl::StrCat(place, ": at full size, ", full.verdict.obstacle,
                                  "; at smaller sizes, for which the rewrite need not hold, ",
                                  *result.verdict.difference)};
    }
    result = std::move(full);
  }
  if (result.verdict.difference) {
    return Finding{true, absl::StrCat("for ", place,
                                      result.was_shrunk ? " alone, at smaller sizes, " : " alone, ",
                                      result.description)};
  }
  if (!result.verdict.obstacle.empty())
    return Finding{false, place + ": " + result.verdict.obstacle};
  ++agreeing_;
  agreeing_when_shrunk_ += result.was_shrunk ? 1 : 0;
  return std::nullopt;
}

RegionChecker::Result RegionChecker::compare_widening(TermId old, TermId fresh, Sizes sizes,
                                                      bool may_widen) {
  constexpr auto kWider = std::to_array<Reach>({{16, 3}, {std::numeric_limits<int>::max(), 16}});
  Result result = compare_once(old, fresh, {4, 0}, sizes);
  for (const Reach reach : kWider) {
    if (!result.verdict.difference || !may_widen) break;
    Result wider = compare_once(old, fresh, reach, sizes);
    if (!wider.verdict.obstacle.empty()) break;
    if (!wider.verdict.difference) return wider;
    // The smallest region explains a difference best.
    result.was_shrunk |= wider.was_shrunk && wider.depends_on_sizes;
    result.depends_on_sizes |= wider.depends_on_sizes;
  }
  return result;
}

RegionChecker::Result RegionChecker::compare_once(TermId old, TermId fresh, Reach reach,
                                                  Sizes sizes) try {
  if (plan_.steps < 0) throw Error("the steps for validation ran out");
  const Cut cut(terms_, old, fresh, reach);
  plan_.steps -= kStepsPerInstruction * static_cast<double>(cut.size());
  const std::pair key(sizes, cut.fingerprint());
  if (!results_.contains(key)) {
    Result result = run(cut, sizes);
    plan_.steps -= result.verdict.steps;
    results_[key] = std::move(result);
  }
  Result result = results_.at(key);
  result.depends_on_sizes = cut.depends_on_sizes();
  if (result.verdict.difference) result.description = result.verdict.describe(cut.input_names());
  return result;
} catch (const Error& error) {
  return {{.obstacle = error.what()}};
}

RegionChecker::Result RegionChecker::run(const Cut& cut, Sizes sizes) const {
  Module module;
  module.set_header(header_);
  const ComputationId before = cut.build(Cut::Side::kOld, module);
  const ComputationId after = cut.build(Cut::Side::kNew, module);
  const bool was_shrunk = sizes == Sizes::kShrunk && shrink(module, before, after);
  const Subject subject{parameters_of(module, before),
                        {devices_to_simulate(std::array<const Module*, 1>{&module})},
                        program_of(module, before),
                        program_of(module, after)};
  return {run_trials(subject, plan_), was_shrunk};
}

}  // namespace hlod::eval
