// Runs two versions of a program on the same inputs, of each kind in turn.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/core/module.h"
#include "ir/eval/context.h"

namespace hlod::eval {

// From the arguments on each device to the result on each. Throws Error if it cannot run.
using Program =
    std::function<std::vector<Literal>(std::span<const std::vector<Literal>>, EvaluationContext&)>;
Program program_of(const Module& module, ComputationId computation);

struct Subject {
  std::vector<const Instruction*> parameters;
  Devices devices;
  Program before, after;
};
std::vector<const Instruction*> parameters_of(const Module& module, ComputationId computation);

enum class InputRange : uint8_t {
  kAll,
  kModerateFloats,  // Of magnitude 2 at most, so that a tolerance can hold.
  kModerate,        // Small integers too.
};

struct TrialPlan {
  uint64_t seed = 0;
  InputRange range = InputRange::kAll;
  double tolerance = 0;
  int64_t steps_per_run = 0;
  double steps_for_repeats = 0;  // Once each kind of input is tried, it goes on while below this.
  double steps = 0;              // It starts no trial above this.
  ProgressCallback on_progress;
};

struct Verdict {
  // The difference, and the inputs that show it. `names` are those of the parameters.
  std::string describe(std::span<const std::string> names) const;

  std::optional<std::string> difference;
  std::string input_kind;
  std::vector<std::string> inputs;  // Summaries of the first few.
  std::string obstacle;             // Why it could not be compared.
  int64_t runs = 0;
  // Inputs that say nothing, because the old version refuses them or runs too long.
  int64_t skipped_runs = 0;
  double steps = 0;
};

Verdict run_trials(const Subject& subject, const TrialPlan& plan);

}  // namespace hlod::eval
