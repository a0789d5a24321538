#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plugins/host/isolation/delta.h"

namespace hlod {

// What a pass does to a replica, as deltas to apply in order. There is only one, unless steps are
// wanted, each of them leaves the module well formed, and they stay small.
class DeltaRecorder {
 public:
  DeltaRecorder(const Module& module, const Translations& ids, bool wants_steps);

  void end_step();
  std::vector<std::string> finish();

 private:
  std::string encode(const ChangeSet& changes) const;

  const Module& module_;
  const Translations& ids_;
  ChangeFeed all_;
  std::optional<ChangeFeed> step_;
  std::vector<std::string> steps_;
  size_t step_bytes_ = 0;
};

}  // namespace hlod
