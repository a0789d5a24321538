#pragma once

#include "hlod/module.h"

namespace hlod::sdk {

// What to take out of one loop body. Both lists are in the body's order.
struct Hoisting {
  std::vector<Instruction> computed_outside;  // Some may also stay, for users that do.
  std::vector<Instruction> live_ins;          // Those that the loop state will carry in.
};

// Finds what a loop computes alike in every iteration. Give it inner loops first.
class Invariants {
 public:
  Invariants(Module module, double max_growth) : module_(module), max_growth_(max_growth) {}

  // `always_runs` says that each loop with this body has at least one iteration.
  Hoisting plan(Computation body, bool always_runs);
  // Of every computation, callees first.
  void note_loops_within(Computation computation);
  // The element of the loop state that an invariant instruction merely reads, or -1.
  int64_t state_index(Instruction instruction) { return facts_[instruction].state_index; }
  // A body with live-ins, which it passes on, or a copy of one.
  void note_widened(Computation body) { find_passed_elements(body); }

 private:
  struct Facts {
    bool is_invariant = false;
    bool needed_inside = false, needed_outside = false;
    int64_t state_index = -1;
    // The state elements and constants that it is computed from.
    std::vector<Instruction> inputs;
  };

  void find_passed_elements(Computation body);
  Instruction origin(Instruction instruction);
  void classify(Computation body, Instruction instruction, bool always_runs);
  bool may_not_end(Instruction instruction);
  bool is_worth_carrying(Instruction instruction);

  Module module_;
  double max_growth_;
  Table<Facts> facts_;
  Table<bool> may_not_end_;          // By computation: it reaches a loop of unknown length.
  Table<std::vector<bool>> passed_;  // By body: which elements come out as they went in.
};

}  // namespace hlod::sdk
