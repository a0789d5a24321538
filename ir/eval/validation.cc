#include "ir/eval/validation.h"

#include <algorithm>
#include <cmath>

#include "ir/core/element_codec.h"
#include "ir/eval/evaluator.h"
#include "ir/eval/validation/blame.h"
#include "ir/eval/validation/regions.h"
#include "ir/eval/validation/snapshot.h"
#include "ir/eval/validation/trials.h"

namespace hlod {
namespace {

using eval::find_wrong_rewrite;
using eval::Snapshot;

class WholeModule : public eval::Subject {
 public:
  WholeModule(const Module& before, const Module& after) : before_(before), after_(after) {}

  std::vector<const Instruction*> inputs() const override {
    std::vector<const Instruction*> parameters;
    for (const InstructionId id : before_.parameters(before_.entry()))
      parameters.push_back(&before_[id]);
    return parameters;
  }

  Literal run(Version version, std::span<const Literal> inputs,
              EvaluationContext& context) const override {
    const Module& module = version == Version::kBefore ? before_ : after_;
    return evaluate(module, module.entry(), inputs, context);
  }

 private:
  const Module &before_, &after_;
};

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

}  // namespace

Validation validate(const Module& module, const Transaction& transaction,
                    const ValidationOptions& options) {
  Validation validation;
  if (!transaction.changed() || !module.entry()) return validation;
  const Snapshot before(module, transaction.log());
  const auto steps = static_cast<double>(options.steps);
  const double tolerance = options.fast_math ? fast_math_tolerance(before.module()) : 0;
  const eval::TrialPlan whole{options.seed, tolerance, options.steps / 8, steps / 256, steps};
  const eval::TrialPlan region{options.seed, tolerance, options.steps / 64, steps / 16384, steps};

  const auto compare_whole = [&](const Module& after) {
    return run_trials(WholeModule(before.module(), after), whole);
  };
  const eval::Verdict verdict = compare_whole(module);
  validation.whole_runs = verdict.runs;
  if (verdict.difference) {
    validation.mismatch = {*verdict.difference,
                           find_wrong_rewrite(module, transaction, [&](const Snapshot& state) {
                             return compare_whole(state.module()).difference.has_value();
                           })};
    return validation;
  }
  if (verdict.obstacle.empty()) return validation;

  validation.unchecked.push_back("the module as a whole, with its side effects: " +
                                 verdict.obstacle);
  compare_regions(before, Snapshot(module, {}), region, validation);
  if (validation.mismatch) {
    validation.mismatch->rewritten =
        find_wrong_rewrite(module, transaction, [&](const Snapshot& state) {
          Validation so_far;
          compare_regions(before, state, region, so_far);
          return so_far.mismatch.has_value();
        });
  }
  return validation;
}

}  // namespace hlod
