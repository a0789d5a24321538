// Running two versions of something on the same inputs, again and again.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/core/instruction.h"
#include "ir/eval/comparison.h"

namespace hlod::eval {

// What is compared: a whole module, or one region.
class Subject {
 public:
  enum class Version : uint8_t { kBefore, kAfter };

  virtual ~Subject() = default;
  virtual std::vector<const Instruction*> inputs() const = 0;
  // Throws Error if it cannot run.
  virtual Literal run(Version version, std::span<const Literal> inputs,
                      EvaluationContext& context) const = 0;
};

struct TrialPlan {
  uint64_t seed = 0;
  double tolerance = 0;  // Above zero, inputs are finite.
  int64_t steps_per_run = 0;
  double steps_for_repeats = 0;  // Once each kind of input is tried, it goes on while below this.
  double steps = 0;              // It starts no trial above this.
};

struct Verdict {
  std::optional<std::string> difference;
  int64_t runs = 0;
  std::string obstacle;  // Why some kind of input, or every one, could not be compared.
  double steps = 0;
};

Verdict run_trials(const Subject& subject, const TrialPlan& plan);

}  // namespace hlod::eval
