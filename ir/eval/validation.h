// Checks by evaluation that a pass kept a module's meaning. docs/evaluator.md has the method.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/core/module.h"
#include "ir/core/transaction.h"
#include "ir/eval/context.h"

namespace hlod {

// Evaluates one module's entry.
using EntryRunner = std::function<Literal(std::span<const Literal> arguments, EvaluationContext&)>;

struct ValidationOptions {
  // Uses only moderate inputs, and a tolerance that suits the module's float types.
  bool fast_math = false;
  // Relative. Floats need only be this close, where the old result is finite.
  std::optional<double> tolerance;
  // For a module that XLA will run as it is written: prepares to run a version of it in its
  // buffers. Either step may throw Error.
  std::function<EntryRunner(const Module&)> run_in_buffers;
  uint64_t seed = 0;
  int64_t steps = int64_t{1} << 28;  // A few seconds. The limits of each check follow from it.
  ProgressCallback on_progress;
};

struct Mismatch {
  struct Name {
    std::string computation, instruction;
    friend bool operator==(const Name&, const Name&) = default;
  };

  // The result or effect that differs, its two values, and the inputs.
  std::string description;
  // What the first wrong rewrite touched, as named just before it. The instruction that it
  // replaced or changed comes first: the rule is that of the first of these to have a remark.
  std::vector<Name> rewritten;
};

struct Validation {
  std::optional<Mismatch> mismatch;
  int64_t whole_runs = 0;  // How many inputs the whole module was compared on.
  int64_t devices = 1;     // How many those runs simulated.
  int64_t runs_in_buffers = 0;
  int64_t regions = 0;                 // How many rewritten regions were compared alone.
  int64_t shrunk_regions = 0;          // How many of those at smaller sizes.
  std::vector<std::string> unchecked;  // What was not compared, and why. A sentence each.
};

// Compares `module` with what it was when `transaction`, which is still open, began. Both must
// verify. It changes neither, and costs a copy of the module.
Validation validate(const Module& module, const Transaction& transaction,
                    const ValidationOptions& options = {});

}  // namespace hlod
