#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ir/core/module.h"

namespace hlod {

// The instructions with the largest amounts, while the amounts change. It remembers its last
// answer, and scans them all only if one of those has changed, or if more are asked for.
class Ranking {
 public:
  explicit Ranking(const Module& module) : module_(module) {}

  // For each instruction that has changed or moved. Zero leaves it out.
  void set(InstructionId id, int64_t amount);
  // When computations may have moved.
  void notice_new_order() { asked_ = 0; }

  // The largest first, and equals in the order of the text.
  std::vector<InstructionId> first(size_t count);

 private:
  const Module& module_;
  std::vector<int64_t> amounts_;  // By id.
  size_t asked_ = 0;
  std::vector<InstructionId> leaders_;
  IdSet<InstructionId> changed_;  // Since then.
};

}  // namespace hlod
