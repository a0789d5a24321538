// What a transaction did, as far as the text is concerned.
#pragma once

#include <set>

#include "ir/core/module.h"
#include "ir/core/transaction.h"

namespace hlod {

struct TextEffects {
  std::set<InstructionId> displaced;  // Added, moved or removed.
  std::set<InstructionId> rewritten;
  std::set<ComputationId> displaced_computations, added_computations;
  std::set<ComputationId> rewritten_headers, rewritten_closings;
  std::set<ComputationId> roots_to_check;  // Their `ROOT` or their signature may be out of date.
  bool header = false;
};

TextEffects text_effects(const Module& module, const Transaction& transaction);

// Whether it is a get-tuple-element that its users write in place, as `%tuple#0`.
bool is_written_in_users(const Module& module, InstructionId id);

}  // namespace hlod
