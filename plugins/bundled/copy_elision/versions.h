// The contents that one buffer would hold in one scope, in the order in which they are written.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "buffers.h"

namespace hlod::sdk {

struct Version {
  struct Reader : Read {
    ValueId value = kNoValue;
  };

  Instruction writer;  // None for what the scope is given.
  std::vector<Reader> reads;
};

struct Versions {
  std::vector<Version> in_order;
  std::string conflict;  // Why there is no such order, if there is none.
};

// What a proposed merge makes of the steps.
struct MergedView {
  // The value that takes the place of a copy, or none if the step stays.
  std::function<ValueId(Instruction)> replacement;
  std::function<bool(Instruction)> callee_writes;
};

// `values` are those of the buffer in one scope, sorted.
Versions find_versions(const Buffers& buffers, const std::vector<ValueId>& values,
                       const MergedView& view);

}  // namespace hlod::sdk
