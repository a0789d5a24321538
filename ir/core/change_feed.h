#pragma once

#include <vector>

#include "ir/core/ids.h"

namespace hlod {

class Module;

// What was touched, without repeats. An id may now be dead, or alive again as something else:
// consumers compare the module with what they remember and do not replay operations.
struct ChangeSet {
  // Added, removed, moved, or changed in any field or control predecessor. When a shape changes,
  // the users are not listed: walk them.
  std::vector<InstructionId> instructions;
  // Those of them that were added or got another shape, if only for a while.
  std::vector<InstructionId> reshaped;
  // Gained or lost a user or a control successor.
  std::vector<InstructionId> users_changed;
  // Added, removed, renamed, or with another root, parameter list or thread. When the shape of
  // the root or of a parameter changes, the computation is listed too.
  std::vector<ComputationId> computations;
  // Gained or lost a caller.
  std::vector<ComputationId> callers_changed;
  // The header, the stack-frame tables, or which computation is the entry.
  bool header = false;
  // Set in a feed's first change set, where `instructions` and `computations` hold the whole
  // module in order, and the other lists nothing.
  bool everything = false;
};

// One consumer's subscription to a module's changes. It may not outlive the module.
class ChangeFeed {
 public:
  // Whether the first change set holds the whole module, or only what changes from here on.
  enum Start : uint8_t { kFromScratch, kFromNow };

  explicit ChangeFeed(const Module& module, Start start = kFromScratch);
  ChangeFeed(const ChangeFeed&) = delete;
  ChangeFeed& operator=(const ChangeFeed&) = delete;
  ~ChangeFeed();

  bool empty() const;
  // What changed since the last call.
  ChangeSet take();

 private:
  friend class Module;

  const Module& module_;
  bool everything_;
  bool header_ = false;
  IdSet<InstructionId> instructions_, reshaped_, users_changed_;
  IdSet<ComputationId> computations_, callers_changed_;
};

}  // namespace hlod
