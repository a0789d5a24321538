#pragma once

#include <optional>

#include "rule.h"

namespace hlod::algsimp {

// An instruction marked in place relies on who defines its operand's buffer and on who reads it
// last. A rewrite must change neither.
class InPlaceMarks {
 public:
  // Saves the search where the whole module is at hand and has no mark.
  void notice_all(const std::vector<Instruction>& instructions);
  // Whether a marked instruction gives or takes a buffer that `x` may hold.
  bool involve(Instruction x);

 private:
  bool search_from(Instruction source);

  bool may_exist_ = true;
  Table<std::optional<bool>> reached_from_;
};

}  // namespace hlod::algsimp
