// Checks by evaluation that a pass kept a module's meaning.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/core/module.h"
#include "ir/core/transaction.h"

namespace hlod {

struct ValidationOptions {
  // Compares floats with a tolerance, on finite inputs, where the old result is finite.
  bool fast_math = false;
  uint64_t seed = 0;
  int64_t steps = int64_t{1} << 28;  // For one check of a module: a few seconds.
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
  int64_t whole_runs = 0;              // How many inputs the whole module was compared on.
  int64_t regions = 0;                 // How many rewritten regions were compared alone instead.
  std::vector<std::string> unchecked;  // What was not compared, and why. A sentence each.
};

// Compares `module` with what it was when `transaction`, which is still open, began. Both must
// verify. It changes neither, and costs a copy of the module.
Validation validate(const Module& module, const Transaction& transaction,
                    const ValidationOptions& options = {});

}  // namespace hlod
