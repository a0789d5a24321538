// What differs between two modules, apart from names, numbers, order and metadata.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/compare/aspects.h"
#include "ir/core/module.h"

namespace hlod {

// An instruction that was added lacks `before`, and one that was removed `after`.
struct Difference {
  InstructionId before, after;
  std::vector<Change> changes;
};

struct ModuleDiff {
  bool empty() const { return header.empty() && instructions.empty(); }

  std::vector<Change> header;
  // An operand that only leads through added or removed instructions is no change of its user.
  // Callees are compared for each pair of call sites, so a function that several share may be
  // compared with several.
  std::vector<Difference> instructions;
  uint64_t work = 0;  // Pairs of instructions weighed.
};

ModuleDiff diff_modules(const Module& before, const Module& after);

// By the index of an instruction of `after`: the one of `before` that it is, or none.
std::vector<InstructionId> counterparts(const Module& before, const Module& after);

}  // namespace hlod
