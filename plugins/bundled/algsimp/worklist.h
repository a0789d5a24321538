#pragma once

#include "rule.h"

namespace hlod::algsimp {

// The instructions that one sweep visits, in the order of the text. A rewrite only affects what
// comes later, so a sweep over a few changes fires the rules just as one over everything would.
class Worklist {
 public:
  // A sweep over what the user's edits can affect.
  void start(Changes changes);
  // A further sweep. The last one followed its own rewrites forward, which leaves only the
  // instructions that have become the sole user of something.
  void restart(const Changes& own_changes);
  // None at the end of the sweep.
  Instruction pop();
  // Call before `old` is replaced.
  void add_dependents(Instruction old);

 private:
  struct Mark {
    int sweep = 0;
    int reach = 0;  // How many levels of its users have been added.
  };

  void add(Instruction instruction, int reach);
  void add_users(Instruction instruction, int reach);
  void add_sole_user(Instruction instruction);
  void add_callers(Computation computation);

  int sweep_ = 0;
  bool covers_everything_ = false;
  std::vector<Instruction> pending_;  // A heap; reversed instead if it covers everything.
  Table<Mark> marks_;
  Table<int> callers_added_;  // In which sweep.
};

}  // namespace hlod::algsimp
