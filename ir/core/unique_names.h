#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "ir/core/module.h"

namespace hlod {

// The order in which XLA's parser finishes them: an implicit one comes before the one that holds
// it.
std::vector<ComputationId> computations_in_parse_order(const Module& module);

// The module-wide unique names that XLA gives when it reads the module. Valid until it changes.
class UniqueNames {
 public:
  explicit UniqueNames(const Module& module);

  std::string_view operator[](InstructionId id) const { return instructions_.get(id); }
  std::string_view operator[](ComputationId id) const { return computations_.get(id); }

 private:
  SideTable<InstructionId, std::string_view> instructions_;
  SideTable<ComputationId, std::string_view> computations_;
  std::deque<std::string> made_up_;
};

}  // namespace hlod
